#pragma once

// Statistics across whole runs or processes. Two runs differ by more than the spread of the samples
// within either would suggest.

#include <optional>

#include "stepbench/stats/series.hpp"

namespace stepbench::stats {

struct Estimate {
  double value = 0;
  Interval interval{};
};

/// The centre of independent values, with a two-sided t interval. With `trim` and ten values or
/// more, it is the 20% trimmed mean (Tukey and McLaughlin, 1963), so that one process with an odd
/// memory layout cannot move or widen it. Needs two values.
Estimate centre_of(Series values, double confidence, bool trim);

/// A 95% interval for the long-run median, from the medians of processes that ran one after
/// another. `scatter` is the robust deviation of their samples, as a share of the median. Nothing
/// for fewer than two.
std::optional<Interval> long_run_interval(Series process_medians, double scatter = 0);

}  // namespace stepbench::stats
