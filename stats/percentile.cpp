#include "stepbench/stats/percentile.hpp"

#include <algorithm>
#include <cmath>

#include "stepbench/stats/autocorrelation.hpp"
#include "stepbench/stats/distributions.hpp"

namespace stepbench::stats {
namespace {

// For independent samples, the number that fall below a quantile is binomial. For correlated
// samples, its variance grows by the autocorrelation time of the indicator "below the quantile"
// (Heidelberger and Lewis, 1984). That time is estimated from few effectively independent samples,
// so we use Student's t.
Interval order_statistic_bounds(Series series, Series sorted, double probability, double tail) {
  const double value = quantile_of_sorted(sorted, probability);
  std::vector<double> below(series.size());
  std::ranges::transform(series, below.begin(), [&](double x) { return x <= value ? 1.0 : 0.0; });
  const double tau = autocorrelation_time(below);

  const auto count = static_cast<std::int64_t>(series.size());
  const auto n = static_cast<double>(count);
  double reach = t_quantile(1 - tail, std::max(n / (2 * tau - 1), 2.0)) *
                 std::sqrt(n * tau * probability * (1 - probability));
  // Stop widening at p10 and p90. Even with few independent samples, the median is one of the
  // levels that the series held, and not one of its rare spikes.
  if (probability == 0.5) reach = std::min(reach, 0.4 * n);
  const auto at = [&](double rank) {
    return sorted[static_cast<std::size_t>(std::clamp(rank, 0.0, n - 1))];
  };
  const auto exact = [&](double p) {
    return static_cast<double>(binomial_quantile(p, count, probability));
  };
  return {at(std::min(exact(tail) - 1, std::round(n * probability - reach) - 1)),
          at(std::max(exact(1 - tail), std::round(n * probability + reach)))};
}

}  // namespace

std::int64_t samples_needed(double percent) {
  const double probability = std::max(percent, 100 - percent) / 100;
  return static_cast<std::int64_t>(std::ceil(std::log(0.05) / std::log(probability)));
}

Percentile percentile(Series series, Series sorted, double percent) {
  Percentile result{.percent = percent, .samples_needed = samples_needed(percent)};
  if (std::ssize(series) < result.samples_needed) return result;
  result.value_ns = quantile_of_sorted(sorted, percent / 100);
  result.bounds_ns = order_statistic_bounds(series, sorted, percent / 100, 0.05);
  return result;
}

std::optional<Interval> median_interval(Series series, Series sorted) {
  if (series.size() < 6) return std::nullopt;
  return order_statistic_bounds(series, sorted, 0.5, 0.025);
}

}  // namespace stepbench::stats
