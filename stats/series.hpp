#pragma once

#include <span>
#include <vector>

namespace stepbench::stats {

/// Observations in the order in which they were made.
using Series = std::span<const double>;

struct Interval {
  double low = 0;
  double high = 0;

  bool contains(double value) const { return low <= value && value <= high; }
};

// Each of these needs at least one observation.
double mean(Series series);
/// With n - 1 in the denominator; 0 for one observation.
double standard_deviation(Series series);
double median(Series series);
/// With equal weights, it is the median. They must be above 0.
double weighted_median(Series series, Series weights);
/// Interpolates between order statistics: type 7 of Hyndman and Fan (1996), NumPy's default.
double quantile(Series series, double probability);
double quantile_of_sorted(Series sorted, double probability);
/// The median absolute deviation, scaled to equal the standard deviation of normal data.
double robust_deviation(Series series);

std::vector<double> logarithms(Series series);

}  // namespace stepbench::stats
