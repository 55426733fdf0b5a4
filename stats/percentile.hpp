#pragma once

#include <cstdint>
#include <optional>

#include "stepbench/stats/series.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench::stats {

/// A percentile with one-sided 95% bounds, or, where there are too few samples, how many it needs.
struct Percentile {
  double percent = 0;
  std::optional<double> value_ns{};
  std::optional<Interval> bounds_ns{};
  std::int64_t samples_needed = 0;
};
STEPBENCH_FIELDS(Percentile) {
  STEPBENCH_FIELD(percent, first);
  STEPBENCH_FIELD(value_ns, first);
  STEPBENCH_FIELD(bounds_ns, first);
  STEPBENCH_FIELD(samples_needed, first);
}

/// How many samples it takes for the largest to exceed this percentile with 95% confidence: 299 for
/// p99.
std::int64_t samples_needed(double percent);

/// `sorted` holds the values of `series`. The bounds are order statistics, widened for the
/// autocorrelation of `series`; they cannot pass the largest sample.
Percentile percentile(Series series, Series sorted, double percent);

/// A 95% interval for the median of the process that gave `series`, allowing for autocorrelation.
/// Nothing below six samples, where even their whole range has less than 95% confidence.
std::optional<Interval> median_interval(Series series, Series sorted);

}  // namespace stepbench::stats
