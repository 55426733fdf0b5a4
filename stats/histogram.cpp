#include "stepbench/stats/histogram.hpp"

#include <algorithm>

namespace stepbench::stats {

Histogram histogram(Series sorted, std::size_t bins) {
  const double low = quantile_of_sorted(sorted, 0.05);
  const double high = quantile_of_sorted(sorted, 0.95);
  const auto first = std::ranges::lower_bound(sorted, low - (high - low));
  const auto last = std::ranges::upper_bound(sorted, high + (high - low));
  Histogram result{.low_ns = *first,
                   .high_ns = last[-1],
                   .counts = std::vector<std::int64_t>(bins),
                   .below = first - sorted.begin(),
                   .above = sorted.end() - last};
  const double range = result.high_ns - result.low_ns;
  for (const double value : Series{first, last}) {
    const double position = range > 0 ? (value - result.low_ns) / range : 0;
    ++result.counts[std::min(static_cast<std::size_t>(position * static_cast<double>(bins)),
                             bins - 1)];
  }
  return result;
}

}  // namespace stepbench::stats
