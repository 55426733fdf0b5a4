#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// How one benchmark of a result fares, for the gate and for the reports that list it.
struct BenchmarkCheck {
  enum class Status : std::uint8_t {
    passed,
    undecided,  ///< its interval neither shows nor rules out a slow-down beyond the limit
    slower,     ///< its whole interval is beyond the limit
    failed,     ///< it failed, or the two sides cannot be compared
    added,
    removed,
  };

  std::string name{};
  Status status = Status::passed;
  std::string failure{};
  const Comparison* comparison = nullptr;

  bool fails_gate() const { return status == Status::slower || status == Status::failed; }
};

/// One for each comparison and then each unpaired benchmark; else for each run of a suite; else for
/// the result itself. Without a gate, none is slower or undecided. They point into `result`.
std::vector<BenchmarkCheck> checks_of(const Result& result);

/// Sets `result.gate`.
void apply_gate(double limit, Result& result);

}  // namespace stepbench
