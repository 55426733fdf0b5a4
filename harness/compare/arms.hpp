#pragma once

#include <cstdint>
#include <vector>

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// One arm's turn.
struct Block {
  std::int64_t lead_in = 0;  ///< untimed calls first, to warm the caches again
  std::int64_t samples = 1;
  std::int64_t calls_per_sample = 1;
  bool traced = false;  ///< its steps go into the arm's ledger
};

/// The sides of a comparison, set up and ready, of which only one runs at a time.
class Arms {
 public:
  virtual ~Arms() = default;

  virtual std::size_t size() const = 0;
  /// See `WorkloadTraits::bursty`.
  virtual bool bursty() const = 0;

  /// Returns the block's samples.
  virtual std::vector<double> run(std::size_t arm, const Block& block) = 0;

  /// Ends the work. Adds each arm's trace to its measurement, which has its samples already, and
  /// finishes it. With `explain`, each arm first gets its traced pass, and `Workload::explain` is
  /// called.
  virtual std::vector<Result> finish(std::vector<Measurement> measurements, bool explain) = 0;
};

}  // namespace stepbench
