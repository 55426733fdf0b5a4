#include "stepbench/stats/between_runs.hpp"

#include <algorithm>
#include <cmath>

#include <numeric>
#include "stepbench/stats/distributions.hpp"

namespace stepbench::stats {

Estimate centre_of(Series values, double confidence) {
  const auto n = static_cast<double>(values.size());
  const double centre = mean(values);
  const double reach =
      t_quantile(0.5 + confidence / 2, n - 1) * standard_deviation(values) / std::sqrt(n);
  return {centre, {centre - reach, centre + reach}};
}

Estimate robust_centre_of(Series values, Series errors, double confidence) {
  constexpr std::size_t fewest = 10;
  constexpr double clip = 1.5;
  if (values.size() < fewest) return centre_of(values, confidence);
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return errors[i]; });
  std::vector<double> best(std::max(values.size() / 2, fewest));
  for (std::size_t i = 0; i < best.size(); ++i) best[i] = values[order[i]];
  // The quartiles notice a second cluster of values sooner than the median deviation does.
  const double scatter = std::max(
      {robust_deviation(best), (quantile(best, 0.75) - quantile(best, 0.25)) / 1.35, 1e-4});
  const double usual_error = errors[order[best.size() / 2]];

  double centre = median(best);
  double pull_squares = 0;
  double inner_weight = 0;
  double inner_squares = 0;
  for (int round = 0; round < 20; ++round) {
    double pull = 0;
    double weight = 0;
    pull_squares = inner_weight = inner_squares = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double own = 1 / (scatter * scatter +
                              std::max(errors[i] * errors[i] - usual_error * usual_error, 0.0));
      const double distance = (values[i] - centre) * std::sqrt(own);
      const double own_pull = std::clamp(distance, -clip, clip) * std::sqrt(own);
      pull += own_pull;
      weight += own;
      pull_squares += own_pull * own_pull;
      inner_weight += std::abs(distance) < clip ? own : 0;
      inner_squares += std::abs(distance) < clip ? own * own : 0;
    }
    centre += pull / weight;
  }
  // The values that are not clipped count as this many of equal weight.
  const double n = inner_weight > 0 ? inner_weight * inner_weight / inner_squares : 0;
  if (n < 3) return centre_of(values, confidence);
  const double reach = t_quantile(0.5 + confidence / 2, n - 1) *
                       std::sqrt(pull_squares * n / (n - 1)) / inner_weight;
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
