#include "stepbench/stats/steady_state.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace stepbench::stats {

std::string_view name_of(Shape shape) {
  return std::array{"unknown", "steady", "falling", "rising", "switching"}.at(
      static_cast<std::size_t>(shape));
}

SteadyState find_steady_state(Series times) {
  if (times.size() < fewest_for_steady_state) return {};
  const Series tail = times.subspan(times.size() / 2);
  const double threshold = std::max(quantile(tail, 0.9), 1.05 * median(tail));
  SteadyState state{Shape::steady};
  double sum = 0;
  double peak = 0;
  for (std::size_t i = 0; i < times.size() / 2; ++i) {
    sum += times[i] > threshold ? 0.5 : -0.5;
    if (sum <= peak) continue;
    peak = sum;
    state.from = i + 1;
  }
  return state;
}

}  // namespace stepbench::stats
