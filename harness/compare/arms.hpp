#pragma once

#include <cstdint>
#include <vector>

#include "stepbench/result/measurement.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {

/// One arm's turn.
struct Block {
  std::int64_t skip = 0;     ///< calls first that are not timed
  std::int64_t lead_in = 0;  ///< samples next that are timed, but never traced
  std::int64_t samples = 1;
  std::int64_t calls_per_sample = 1;
  bool traced = false;  ///< its steps go into the arm's ledger
  /// In place of all that: one time on the device, as `DeviceTimer::sample` gives it.
  bool on_device = false;
};

/// The sides of a comparison, set up and ready, of which only one runs at a time.
///
/// A round decides what to do next only from what these members return. So ranks that get the same
/// answers stay in step.
class Arms {
 public:
  virtual ~Arms() = default;

  virtual std::size_t size() const = 0;
  /// See `WorkloadTraits::bursty`.
  virtual bool bursty() const = 0;
  virtual Ns now() const { return now_ns(); }
  virtual bool stopped() const { return interrupted(); }

  /// Returns the block's lead-in, followed by its samples.
  virtual std::vector<double> run(std::size_t arm, const Block& block) = 0;

  /// Makes one untimed call.
  virtual Probe probe(std::size_t arm) = 0;

  /// `ArmRecord::layout_bias` for each arm, given the time of each one's step.
  virtual std::vector<double> layout_biases(stats::Series step_ns) {
    return std::vector<double>(step_ns.size());
  }

  /// Ends the work. Adds each arm's trace to its measurement, which has its samples already, and
  /// finishes it. With `explain`, each arm first gets its traced pass, and `Workload::explain` is
  /// called.
  virtual std::vector<Result> finish(std::vector<Measurement> measurements, bool explain) = 0;
};

}  // namespace stepbench
