#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/stats/histogram.hpp"
#include "stepbench/stats/percentile.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench::stats {

/// Samples more than three interquartile ranges, and 5% of the median, beyond a quartile (Tukey's
/// "far out"). They are reported, and stay in every statistic.
struct Outliers {
  std::int64_t low = 0;
  std::int64_t high = 0;
  double excess_ns = 0;  ///< what the high ones add to the mean
};
STEPBENCH_FIELDS(Outliers) {
  STEPBENCH_FIELD(low, first);
  STEPBENCH_FIELD(high, first);
  STEPBENCH_FIELD(excess_ns, first);
}

/// The statistics of a series of times. With n == 0 the other figures mean nothing, and files hold
/// null. With n == 1 the two deviations are NaN, which files hold as null too.
struct Summary {
  std::int64_t n = 0;
  double median_ns = 0;
  double mean_ns = 0;
  double stddev_ns = 0;
  double mad_ns = 0;  ///< see `robust_deviation`
  double min_ns = 0;
  double max_ns = 0;
  std::optional<Interval> median_ci_ns{};
  std::string ci_scope = "run";  ///< what the interval describes: this "run", or fresh "processes"
  std::optional<double> p90_ns{};
  std::optional<double> p99_ns{};
  std::vector<Percentile> percentiles{};  ///< p50, p90, p95, p99 and p99.9
  Outliers outliers{};
  Histogram histogram{};
};
STEPBENCH_FIELDS(Summary) {
  STEPBENCH_FIELD(n, first);
  STEPBENCH_FIELD(median_ns, first);
  STEPBENCH_FIELD(mean_ns, first);
  STEPBENCH_FIELD(stddev_ns, first);
  STEPBENCH_FIELD(mad_ns, first);
  STEPBENCH_FIELD(min_ns, first);
  STEPBENCH_FIELD(max_ns, first);
  STEPBENCH_FIELD(median_ci_ns, first);
  STEPBENCH_FIELD(ci_scope, first);
  STEPBENCH_FIELD(p90_ns, first);
  STEPBENCH_FIELD(p99_ns, first);
  STEPBENCH_FIELD(percentiles, first);
  STEPBENCH_FIELD(outliers, first);
  STEPBENCH_FIELD(histogram, first);
}

/// Where each sample is the mean of several calls, there are no percentiles: a batch hides the
/// tail.
Summary summarize(Series samples_ns, std::int64_t calls_per_sample = 1);

}  // namespace stepbench::stats
