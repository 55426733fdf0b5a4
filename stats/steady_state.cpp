#include "stepbench/stats/steady_state.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "stepbench/stats/warmup_cut.hpp"

namespace stepbench::stats {
namespace {

constexpr double least_drift = 0.06;
constexpr double least_switch = 0.18;

struct Course {
  Shape shape;
  double range;  ///< between its low and its high level, in logarithms
};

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

  // Differences between neighbours show the scatter, whatever the level does.
  double scatter = 0;
  for (std::size_t i = 1; i < logs.size(); ++i) scatter += std::abs(logs[i] - logs[i - 1]);
  scatter /= static_cast<double>(logs.size() - 1);
  const double by_chance =
      (levels.size() < 20 ? 5 : 4) * scatter / std::sqrt(static_cast<double>(window));
  if (range < std::max(least_drift, by_chance)) return {Shape::steady, range};

  int crossings = 0;
  int side = 0;
  for (const double level : levels) {
    const int now = level < low + range / 4 ? -1 : level > high - range / 4 ? 1 : side;
    crossings += side != 0 && now != side ? 1 : 0;
    side = now;
  }
  if (crossings == 1) return {side > 0 ? Shape::rising : Shape::falling, range};
  const double held = quantile(levels, 0.8) - quantile(levels, 0.2);
  if (held < least_switch) return {Shape::steady, range};

  // Under noise a long slope crosses the middle several times too, but it does not come back.
  const std::size_t third = levels.size() / 3 + 1;
  const Series first = Series{levels}.first(third);
  const Series last = Series{levels}.last(third);
  if (quantile(first, 0.1) > quantile(last, 0.9)) return {Shape::falling, range};
  if (quantile(first, 0.9) < quantile(last, 0.1)) return {Shape::rising, range};
  return {Shape::switching, range};
}

// Whether the series is level after `cut`, and not just too short there to show its slope.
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
  if (course.shape == Shape::steady) return {Shape::steady, cut};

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
