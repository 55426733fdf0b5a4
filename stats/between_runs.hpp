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

/// The mean of independent values, with a two-sided t interval. Needs two values.
Estimate centre_of(Series values, double confidence);

/// The same, where each value was measured with its own standard error, and a few may be far off.
/// From ten values on it is Huber's (1964) estimate, weighted by those errors and by the scatter
/// among the best-measured values. So a process that ran on a busy CPU, or had an odd memory
/// layout, neither moves nor widens it. The interval comes from the values' own scatter, so it
/// holds even if the errors are wrong.
Estimate robust_centre_of(Series values, Series errors, double confidence);

/// A 95% interval for the long-run median, from the medians of processes that ran one after
/// another. `scatter` is the robust deviation of their samples, as a share of the median. Nothing
/// for fewer than two.
std::optional<Interval> long_run_interval(Series process_medians, double scatter = 0);

}  // namespace stepbench::stats
