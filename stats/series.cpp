#include "stepbench/stats/series.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stepbench::stats {

double mean(Series series) {
  return std::accumulate(series.begin(), series.end(), 0.0) / static_cast<double>(series.size());
}

double standard_deviation(Series series) {
  if (series.size() < 2) return 0;
  const double centre = mean(series);
  double squares = 0;
  for (const double value : series) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(series.size() - 1));
}

double median(Series series) { return quantile(series, 0.5); }

double quantile(Series series, double probability) {
  std::vector<double> values(series.begin(), series.end());
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(
                                          probability * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 != values.end())
    std::iter_swap(below + 1, std::min_element(below + 1, values.end()));
  // This reads only the two values that were just put in place.
  return quantile_of_sorted(values, probability);
}

double quantile_of_sorted(Series sorted, double probability) {
  const double rank = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], rank - static_cast<double>(below));
}

double robust_deviation(Series series) {
  constexpr double normal_consistency = 1.482602218505602;
  const double centre = median(series);
  std::vector<double> distances(series.begin(), series.end());
  for (double& value : distances) value = std::abs(value - centre);
  return normal_consistency * median(distances);
}

std::vector<double> logarithms(Series series) {
  constexpr double floor = 1e-3;  // a coarse clock can read 0
  std::vector<double> logs(series.begin(), series.end());
  for (double& value : logs) value = std::log(std::max(value, floor));
  return logs;
}

double weighted_median(Series series, Series weights) {
  std::vector<std::size_t> order(series.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return series[i]; });
  // Each value stands at the middle of its weight, and the median is interpolated between two.
  double left = (std::reduce(weights.begin(), weights.end()) - weights[order.front()]) / 2;
  for (std::size_t i = 1; i < order.size(); ++i) {
    const double gap = (weights[order[i - 1]] + weights[order[i]]) / 2;
    if (left <= gap) return std::lerp(series[order[i - 1]], series[order[i]], left / gap);
    left -= gap;
  }
  return series[order.back()];
}

}  // namespace stepbench::stats
