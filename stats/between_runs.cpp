#include "stepbench/stats/between_runs.hpp"

#include <algorithm>
#include <cmath>

#include "stepbench/stats/distributions.hpp"

namespace stepbench::stats {

Estimate centre_of(Series values, double confidence, bool trim) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const std::size_t trimmed = trim && sorted.size() >= 10 ? sorted.size() / 5 : 0;
  const Series kept = Series{sorted}.subspan(trimmed, sorted.size() - 2 * trimmed);
  const double centre = mean(kept);
  const double low = kept.front();
  const double high = kept.back();
  for (double& value : sorted) value = std::clamp(value, low, high);

  const auto n = static_cast<double>(sorted.size());
  const auto h = static_cast<double>(kept.size());
  const double error = standard_deviation(sorted) * std::sqrt((n - 1) / (h * (h - 1)));
  const double reach = t_quantile(0.5 + confidence / 2, h - 1) * error;
  return {centre, {centre - reach, centre + reach}};
}

std::optional<Interval> long_run_interval(Series process_medians, double scatter) {
  if (process_medians.size() < 2) return std::nullopt;
  // Successive runs on a shared machine correlate at about 0.5. We assume that value, because ten
  // runs are too few to estimate it. It triples the variance of their mean: (1 + 0.5) / (1 - 0.5).
  constexpr double inflation = 3;
  const std::vector<double> logs = logarithms(process_medians);
  const auto n = static_cast<double>(logs.size());
  const double reach =
      t_quantile(0.975, n - 1) * standard_deviation(logs) * std::sqrt(inflation / n);
  const double centre = median(logs);
  Interval interval{centre - reach, centre + reach};
  if (logs.size() >= 10) {
    // Noise only ever slows a process, so the medians are skewed. One slow process would stretch a
    // symmetric interval too far, so it ends at the second slowest of ten. Where most processes met
    // a slow period it would miss the fast ones, so it goes down to the rank that bounds a median.
    const double rank = std::max(std::floor(n / 2 - std::sqrt(inflation * n)), 0.0);
    const double least = std::ranges::min(logs);
    interval = {std::max(least, std::min(interval.low, quantile(logs, rank / (n - 1)))),
                std::min(interval.high, quantile(logs, 8.0 / 9))};
  }
  // All processes share any change of the machine's speed that outlasts them, so they can agree
  // closely and still be off. A machine whose single steps scatter more also wanders more.
  const double shared = std::min(2 * scatter, 0.05);
  return Interval{std::exp(std::min(interval.low, centre - shared)),
                  std::exp(std::max(interval.high, centre + shared))};
}

}  // namespace stepbench::stats
