#include "stepbench/stats/settling.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace stepbench::stats {

Settling judge_settling(Series log_ratios) {
  constexpr double least_change = 0.02;
  constexpr double at_rest = 0.004;
  const std::size_t count = log_ratios.size();
  if (count < 4) return {};

  // Differences between neighbours show the noise, and hardly a change of level.
  std::vector<double> steps;
  for (std::size_t i = 1; i < count; ++i) steps.push_back(log_ratios[i] - log_ratios[i - 1]);
  const double noise = robust_deviation(steps);
  const auto error = [&](std::size_t values) {  // of the difference between two medians
    return 1.25 * noise / std::sqrt(static_cast<double>(values));
  };

  const std::size_t quarter = count / 4;
  const auto level = [&](std::size_t quarters_back) {
    return median(log_ratios.subspan(count - (quarters_back + 1) * quarter, quarter));
  };
  const double end = level(0);
  const double moved = end - level(2);
  const double sign = moved < 0 ? -1 : 1;
  if (sign * moved > std::max(0.75 * least_change, 4 * error(quarter)) &&
      sign * (end - level(1)) > std::max(at_rest, 2.5 * error(quarter))) {
    return {.cut = count / 2, .drift = moved};
  }

  const std::size_t window = std::max<std::size_t>(count / 16, 1);
  const auto apart = [&](std::size_t from) {
    return median(log_ratios.subspan(from, window)) - end;
  };
  const double first = apart(0);
  if (std::abs(first) < std::max(least_change, 4 * error(window))) return {};
  std::size_t cut = window;
  while (cut + window <= count - quarter &&
         std::copysign(1.0, first) * apart(cut) > std::max(at_rest, 2 * error(window))) {
    cut += window;
  }
  return {.cut = cut};
}

}  // namespace stepbench::stats
