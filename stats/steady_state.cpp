#include "stepbench/stats/steady_state.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "stepbench/stats/level_change.hpp"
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
  // Where every second sample is slow, long windows of an odd length would seem to switch levels.
  const std::size_t window = std::max<std::size_t>(logs.size() / 100 * 2, logs.size() < 40 ? 3 : 5);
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

// Finds the large changes, from the samples themselves.
SteadyState judge_coarsely(Series logs) {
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
  const bool warmed_up = course.shape != Shape::falling && cut <= logs.size() / 2;
  return {course.shape, warmed_up ? cut : 0, std::expm1(course.range)};
}

// Looks for a smaller change in what is left after `from`. One that ends early enough is cut off,
// already at half the precision, since that costs little. Any other makes the series unsteady.
SteadyState judge_finely(Series times, Series logs, std::size_t from, double precision) {
  using Kind = LevelChange::Kind;
  constexpr int most_cuts = 3;
  for (int cuts = 0; cuts < most_cuts; ++cuts) {
    const Series rest = times.subspan(from);
    const std::optional<LevelChange> change = find_level_change(logs.subspan(from), precision / 2);
    if (!change || std::abs(change->size) <= precision) break;
    const double swing = std::expm1(std::abs(change->size));
    const Shape trend = change->size > 0 ? Shape::rising : Shape::falling;
    if (change->kind == Kind::drift) {
      // The figures lie halfway between the two ends.
      if (swing / 2 > precision) return {trend, from, swing, true};
      break;
    }
    if (change->kind == Kind::excursion) {
      const Series before = rest.first(std::max<std::size_t>(change->start, 1));
      const double moved = std::min(figures_differ_by(rest, before),
                                    figures_differ_by(rest, rest.subspan(change->end)));
      if (moved > precision) return {Shape::switching, from, swing};
      break;
    }
    const Series after = rest.subspan(change->end);
    // A warm-up may take most of a series. A faster start that long is the step's usual time.
    const std::size_t least_left = times.size() / (trend == Shape::falling ? 4 : 2);
    if (after.size() >= std::max(least_left, fewest_for_steady_state / 2)) {
      if (figures_differ_by(rest, after) <= precision / 2) break;
      from += change->end;
      continue;
    }
    const Series longer = after.size() > change->end ? after : rest.first(change->end);
    const bool gradual = change->kind == Kind::settling;
    if ((gradual ? swing / 2 : figures_differ_by(rest, longer)) > precision)
      return {trend, from, swing, gradual};
    break;
  }
  return {Shape::steady, from};
}

}  // namespace

std::string_view name_of(Shape shape) {
  return std::array{"unknown", "steady", "falling", "rising", "switching"}.at(
      static_cast<std::size_t>(shape));
}

SteadyState find_steady_state(Series times, double precision) {
  if (times.size() < fewest_for_steady_state) return {};
  const std::vector<double> logs = logarithms(times);
  SteadyState state = judge_coarsely(logs);
  if (state.shape == Shape::steady) return judge_finely(times, logs, state.from, precision);
  if (state.shape == Shape::switching) return state;

  const Series late = Series{logs}.last(std::max(logs.size() * 3 / 4, fewest_for_steady_state));
  const std::optional<LevelChange> change = find_level_change(late, precision / 2);
  state.gradual = change && (change->size > 0) == (state.shape == Shape::rising) &&
                  (change->kind == LevelChange::Kind::drift ||
                   (change->kind == LevelChange::Kind::settling && 2 * change->end > late.size()));
  return state;
}

SteadyState judge_measured(Series all, std::size_t count, double precision) {
  const Series measured = all.last(count);
  const std::size_t first_measured = all.size() - measured.size();
  const SteadyState both = find_steady_state(all, precision);
  if (first_measured == 0) return both;
  SteadyState alone = find_steady_state(measured, precision);
  if (alone.shape == Shape::unknown) return both;
  // A few slow samples at the start of the measured steps are a burst of noise.
  const bool moved = 5 * alone.from >= measured.size() &&
                     figures_differ_by(measured, measured.subspan(alone.from)) > precision;
  alone.from += first_measured;

  if (both.shape == Shape::steady) {
    // A long warm-up can hide a change within the measured steps.
    const bool missed = both.from <= first_measured && (alone.shape != Shape::steady || moved);
    return missed ? alone : both;
  }
  if (alone.shape != Shape::steady) return both.gradual ? both : alone;
  // An unsteady warm-up does no harm if the measured steps are steady. A few of them can look
  // steady within a drift, or between large shifts.
  const bool harmless = measured.size() >= first_measured || (!both.gradual && both.swing < 0.15);
  return harmless ? alone : both;
}

double figures_differ_by(Series times, Series part) {
  // Both get blocks of one length, since a block's level depends on that.
  const std::size_t length = block_length(times.size());
  const std::vector<double> all = block_levels(times, length);
  const std::vector<double> some = block_levels(part, length);
  if (some.empty() || median(some) <= 0) return 0;
  return std::max(std::abs(median(all) / median(some) - 1), std::abs(mean(all) / mean(some) - 1));
}

// The median of the slopes between all pairs of blocks (Sen, 1968).
double slope_of(Series times) {
  const std::size_t length = block_length(times.size());
  const std::vector<double> levels = block_levels(times, length);
  std::vector<double> slopes;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j)
      slopes.push_back((levels[i] - levels[j]) / static_cast<double>((i - j) * length));
  }
  return slopes.empty() ? 0 : median(slopes);
}

}  // namespace stepbench::stats
