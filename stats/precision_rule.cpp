#include "stepbench/stats/precision_rule.hpp"

#include <algorithm>

#include "stepbench/stats/percentile.hpp"

namespace stepbench::stats {

PrecisionRule::Advice PrecisionRule::check(Series samples) {
  if (samples.size() < next_look_) return Advice::go_on;
  next_look_ = samples.size() * 3 / 2;
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  const Interval interval = *median_interval(samples, sorted);
  const double half_width = (interval.high - interval.low) / 2;
  const double centre = quantile_of_sorted(sorted, 0.5);
  if (half_width <= target_ * centre) return Advice::precise;

  // Five times the samples should more than halve the interval. If it has not even shrunk by a
  // tenth, the machine's speed is drifting and more samples will not help.
  const double precision = half_width / centre;
  if (precision < 0.9 * best_) {
    best_ = precision;
    looks_without_gain_ = 0;
    return Advice::go_on;
  }
  return ++looks_without_gain_ == 4 ? Advice::plateau : Advice::go_on;
}

}  // namespace stepbench::stats
