#include "stepbench/stats/summary.hpp"

#include <algorithm>
#include <cmath>

namespace stepbench::stats {
namespace {

Outliers find_outliers(Series sorted, double median) {
  const double lower = quantile_of_sorted(sorted, 0.25);
  const double upper = quantile_of_sorted(sorted, 0.75);
  const double reach = std::max(3 * (upper - lower), 0.05 * median);
  Outliers outliers;
  for (const double value : sorted) {
    if (value < lower - reach) ++outliers.low;
    if (value <= upper + reach) continue;
    ++outliers.high;
    outliers.excess_ns += (value - median) / static_cast<double>(sorted.size());
  }
  return outliers;
}

}  // namespace

Summary summarize(Series samples_ns, std::int64_t calls_per_sample) {
  if (samples_ns.empty()) return {};
  std::vector<double> sorted(samples_ns.begin(), samples_ns.end());
  std::ranges::sort(sorted);
  Summary summary{.n = std::ssize(sorted),
                  .median_ns = quantile_of_sorted(sorted, 0.5),
                  .mean_ns = mean(samples_ns),
                  .stddev_ns = samples_ns.size() > 1 ? standard_deviation(samples_ns) : NAN,
                  .mad_ns = samples_ns.size() > 1 ? robust_deviation(samples_ns) : NAN,
                  .min_ns = sorted.front(),
                  .max_ns = sorted.back(),
                  .median_ci_ns = median_interval(samples_ns, sorted)};
  summary.outliers = find_outliers(sorted, summary.median_ns);
  summary.histogram = histogram(sorted, 32);
  if (calls_per_sample > 1) return summary;
  for (const double percent : {50.0, 90.0, 95.0, 99.0, 99.9}) {
    summary.percentiles.push_back(percentile(samples_ns, sorted, percent));
    if (percent == 90) summary.p90_ns = summary.percentiles.back().value_ns;
    if (percent == 99) summary.p99_ns = summary.percentiles.back().value_ns;
  }
  return summary;
}

}  // namespace stepbench::stats
