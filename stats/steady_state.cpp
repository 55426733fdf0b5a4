#include "stepbench/stats/steady_state.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "stepbench/stats/warmup_cut.hpp"

namespace stepbench::stats {
namespace {

// The least change, as a difference of logarithms, that counts as a slope, a single shift, or
// switching between levels. A shared machine's speed jumps by 10% or 20% on its own but does not
// drift steadily, so the threshold for a slope is the lowest.
constexpr double least_slope = 0.05;
constexpr double least_shift = 0.15;
constexpr double least_switch = 0.22;

struct Course {
  Shape shape;
  double range;  ///< between its low and its high level, in logarithms
};

// Kendall's (1938) rank correlation with time: 1 if the values always rise, -1 if they always fall.
double kendall_tau(Series values) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (const double before : values.first(i))
      sum += values[i] > before ? 1 : values[i] < before ? -1 : 0;
  }
  return 2 * sum / static_cast<double>(values.size() * (values.size() - 1));
}

// Whether a series holds one level, judged by the medians of up to 50 windows.
Course course_of(Series logs) {
  const std::size_t window = std::max<std::size_t>(logs.size() / 50, logs.size() < 40 ? 3 : 5);
  std::vector<double> levels;
  for (std::size_t i = 0; i + window <= logs.size(); i += window) {
    levels.push_back(median(logs.subspan(i, window)));
  }
  if (levels.size() < 2) return {Shape::steady, 0};
  const double low = quantile(levels, 0.15);
  const double high = quantile(levels, 0.85);
  const double range = high - low;

  // Estimate the noise from differences between neighbours, which a change of level barely affects.
  double scatter = 0;
  for (std::size_t i = 1; i < logs.size(); ++i) scatter += std::abs(logs[i] - logs[i - 1]);
  scatter /= static_cast<double>(logs.size() - 1);
  const double by_chance =
      (levels.size() < 20 ? 5 : 4) * scatter / std::sqrt(static_cast<double>(window));
  if (range < std::max(least_slope, by_chance)) return {Shape::steady, range};

  int crossings = 0;
  int side = 0;
  for (const double level : levels) {
    const int now = level < low + range / 4 ? -1 : level > high - range / 4 ? 1 : side;
    crossings += side != 0 && now != side ? 1 : 0;
    side = now;
  }
  const Shape trend = side > 0 ? Shape::rising : Shape::falling;
  if (crossings == 1 && range >= least_shift) return {trend, range};
  if (const double tau = kendall_tau(levels); std::abs(tau) >= (range < least_shift ? 0.75 : 0.6)) {
    return {tau > 0 ? Shape::rising : Shape::falling, range};
  }
  const double held = quantile(levels, 0.75) - quantile(levels, 0.25);
  return {crossings > 1 && held >= least_switch ? Shape::switching : Shape::steady, range};
}

// Whether the series is really level after `cut`. A short remainder can pass as steady while it
// still falls, so its fall must also be under a sixth of the fall before the cut.
bool levels_off(Series logs, std::size_t cut) {
  const Series after = logs.subspan(cut);
  if (course_of(after).shape != Shape::steady) return false;
  const std::size_t half = after.size() / 2;
  const double early = median(after.first(half));
  const double fall_before = median(logs.first(cut).last(std::min(cut, 2 * half))) - early;
  return early - median(after.last(half)) < fall_before / 6;
}

}  // namespace

std::string_view name_of(Shape shape) {
  return std::array{"unknown", "steady", "falling", "rising", "switching"}.at(
      static_cast<std::size_t>(shape));
}

SteadyState find_steady_state(Series times) {
  if (times.size() < fewest_for_steady_state) return {};
  const std::vector<double> values = logarithms(times);
  const Series logs = values;
  const std::size_t cut = warmup_cut(logs, logs.size() / 2);
  const Course course = course_of(logs.subspan(cut));
  if (course.shape == Shape::steady) {
    if (cut <= logs.size() / 2 || levels_off(logs, cut)) return {Shape::steady, cut};
    return {Shape::falling, 0, std::expm1(course_of(logs).range)};
  }

  // The warm-up may have taken more than half of the series.
  for (const std::size_t reference : {logs.size() / 4, logs.size() / 8}) {
    if (course.shape != Shape::falling || reference < fewest_for_steady_state / 2) break;
    const std::size_t late_cut = warmup_cut(logs, reference);
    if (late_cut > cut && logs.size() - late_cut >= fewest_for_steady_state &&
        levels_off(logs, late_cut)) {
      return {Shape::steady, late_cut};
    }
  }
  return {course.shape, 0, std::expm1(course.range)};
}

}  // namespace stepbench::stats
