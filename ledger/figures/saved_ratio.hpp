#pragma once

// The ratio of two runs that were measured apart. Nothing cancels the machine's drift between them,
// so the interval allows for it. docs/comparisons.md describes the method.

#include <optional>
#include <span>

#include "stepbench/result/result.hpp"
#include "stepbench/stats/statistic.hpp"

namespace stepbench {

/// How far the machine's speed moved during the runs of a table, as logarithms of ratios. A run
/// that fell wholly into a slow period looks steady, so the other runs have to speak for it.
struct MachineSwing {
  double of_level = 0;
  double of_mean = 0;  ///< this one includes stalls that come and go
  /// The standard deviation from one run to the next, by the scatter of the pairs; 0 if unknown.
  double between_runs = 0;
};

/// `runs` holds the pairs one after another: old, new, old, new, ...
MachineSwing machine_swing(std::span<const Result> runs);

struct SavedRatio {
  double value = 1;
  std::optional<stats::Interval> interval{};  ///< empty for a percentile with too few samples
};

/// `after` over `before`. Both need samples.
SavedRatio saved_ratio(const Result& before, const Result& after, stats::Statistic statistic,
                       const MachineSwing& swing, double confidence);

}  // namespace stepbench
