#pragma once

// Costs that come every few steps: gradient accumulation, logging, checkpoints, garbage collection.

#include <concepts>
#include <optional>
#include <span>
#include <vector>

#include <cstddef>
#include "stepbench/stats/series.hpp"

namespace stepbench::stats {

/// A cost that comes back at regular steps.
struct Recurrence {
  std::size_t period = 0;
  /// What each occurrence adds. Negative where one step in each period is cheaper than the rest.
  double extra = 0;
  /// False where the gaps vary a little, as a garbage collector's do. `period` is then their mean.
  bool exact = true;
};

/// The recurring costs in the times of consecutive steps that add 0.5% or more to their mean, the
/// largest share first. A cost must come at least three times. docs/statistics.md gives the method.
std::vector<Recurrence> find_recurrences(Series times);

/// The shortest length that holds whole periods of all the costs. A cost is left out if it would
/// make that length more than four times the longest period, and more than 200. 1 for no costs.
std::size_t common_period(std::span<const Recurrence> costs);

/// The least multiple of `period` that is not below `steps`.
template <std::integral Count>
Count round_up_to_periods(Count steps, Count period) {
  return (steps + period - 1) / period * period;
}

/// One or two very slow steps, which may be the start of a recurring cost.
struct OpenStall {
  double extra = 0;               ///< of the slowest
  std::size_t length_needed = 0;  ///< the length at which the series will show the next, or not
};

/// Nothing if there are no such steps, or if the series is long enough to show that they do not
/// recur. `earlier` is the number of steps that ran before the series.
std::optional<OpenStall> find_open_stall(Series times, std::size_t earlier);

}  // namespace stepbench::stats
