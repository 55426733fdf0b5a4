#include "stepbench/stats/autocorrelation.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace stepbench::stats {

double autocorrelation_time(Series series) {
  const double deviation = standard_deviation(series);
  if (series.size() < 4 || deviation == 0) return 1;

  // The work below is quadratic, so shorten a long series to the means of short batches. That keeps
  // its long-run variance.
  constexpr std::size_t most_points = 2048;
  const std::size_t batch = (series.size() + most_points - 1) / most_points;
  const double centre = mean(series);
  std::vector<double> points(series.size() / batch);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = mean(series.subspan(i * batch, batch)) - centre;
  }
  const auto covariance = [&](std::size_t lag) {
    return std::inner_product(points.begin() + static_cast<std::ptrdiff_t>(lag), points.end(),
                              points.begin(), 0.0) /
           static_cast<double>(points.size());
  };

  double variance = -covariance(0);
  double pair = std::numeric_limits<double>::infinity();
  for (std::size_t lag = 0; lag + 1 < points.size(); lag += 2) {
    pair = std::min(pair, covariance(lag) + covariance(lag + 1));
    if (pair <= 0) break;
    variance += 2 * pair;
  }
  return std::max(1.0, variance * static_cast<double>(batch) / (deviation * deviation));
}

}  // namespace stepbench::stats
