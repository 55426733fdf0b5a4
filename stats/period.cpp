#include "stepbench/stats/period.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace stepbench::stats {
namespace {

constexpr double least_share_of_mean = 0.005;

// A cost, with the steps that paid it.
struct Found {
  std::vector<std::size_t> steps;
  std::size_t period = 0;
  bool exact = true;
};

// The steps that exceed the median by `least_extra`, and by half.
std::vector<std::size_t> slow_steps(Series times, double median, double least_extra) {
  std::vector<std::size_t> steps;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (times[i] - median >= std::max(least_extra, median / 2)) steps.push_back(i);
  }
  return steps;
}

std::optional<Found> if_evenly_spaced(std::vector<std::size_t> steps, std::size_t length) {
  const std::size_t count = steps.size();
  if (count < (length < 24 ? 4 : 3)) return std::nullopt;
  std::vector<std::size_t> gaps(count);
  std::adjacent_difference(steps.begin(), steps.end(), gaps.begin());
  const auto [least, most] = std::ranges::minmax(std::span{gaps}.subspan(1));
  const std::size_t allowed = count >= 5 && least >= 5 ? least / 10 + 1 : 0;
  if (least < 2 || most - least > allowed) return std::nullopt;
  if (steps.front() >= most || length - steps.back() > most) return std::nullopt;
  const std::size_t period = (steps.back() - steps.front() + (count - 1) / 2) / (count - 1);
  return Found{std::move(steps), period, least == most};
}

// A cost that stands clear of all noise needs few occurrences, and may have any period.
std::optional<Found> find_by_stalls(Series times) {
  const double centre = median(times);
  const double largest = std::ranges::max(times) - centre;
  for (const double part : {8.0, 4.0, 2.0}) {
    if (auto found = if_evenly_spaced(slow_steps(times, centre, largest / part), times.size()))
      return found;
  }
  return std::nullopt;
}

// Each time over the level around it, which takes out the machine's changes of speed. The level is
// the mean of the middle half of 24 steps. The commonest periods divide 24.
std::vector<double> over_local_level(Series times) {
  const std::size_t chunks = std::max<std::size_t>(times.size() / 24, 1);
  std::vector<double> relative;
  for (std::size_t i = 0; i < chunks; ++i) {
    const Series chunk = i + 1 < chunks ? times.subspan(24 * i, 24) : times.subspan(24 * i);
    std::vector<double> sorted(chunk.begin(), chunk.end());
    std::ranges::sort(sorted);
    const double level = mean(Series{sorted}.subspan(sorted.size() / 4, (sorted.size() + 1) / 2));
    for (const double time : chunk) relative.push_back(time / std::max(level, 1e-9));
  }
  return relative;
}

// For each value, how many are at least as large.
std::vector<std::size_t> places_from_top(Series values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<std::size_t> places;
  for (const double value : values)
    places.push_back(sorted.end() - std::ranges::lower_bound(sorted, value));
  return places;
}

double log_choose(std::size_t n, std::size_t k) {
  const auto log_factorial = [](std::size_t x) { return std::lgamma(static_cast<double>(x) + 1); };
  return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
}

// Minus the logarithm of the chance that all, or most, of these places are so near the top of
// `length`, were they drawn at random (the hypergeometric distribution).
double surprise_of(std::vector<std::size_t> places, std::size_t length) {
  std::ranges::sort(places);
  const std::size_t all = places.size();
  double best = 0;
  for (const std::size_t hits : {all, all - all / 10, all - all / 4}) {
    const std::size_t top = places[hits - 1];
    if (top * all >= hits * length || length - top < all - hits) continue;
    best = std::max(best, log_choose(length, all) - log_choose(top, hits) -
                              log_choose(length - top, all - hits));
  }
  return best;
}

// Tries every period and phase, for a cost that noise hides in any one step. With `sign` -1 it
// looks for a cheaper step instead.
std::optional<Found> find_by_ranks(Series times, double sign) {
  constexpr std::size_t longest_series = 6000;
  constexpr std::size_t longest_period = 512;
  const std::size_t length = std::min(times.size(), longest_series);
  std::vector<double> values = over_local_level(times.last(length));
  for (double& value : values) value *= sign;
  const std::vector<std::size_t> places = places_from_top(values);
  // A phase that is not in the upper part on average is passed over. Equal values lower them all.
  const std::size_t usual_place = std::reduce(places.begin(), places.end()) / length;

  double best = 0;
  std::size_t best_phase = 0;
  Found found;
  std::vector<std::size_t> own;
  for (std::size_t period = 2; period <= std::min(length / 4, longest_period); ++period) {
    // Shares a false-alarm rate of about 0.1% between all periods and phases.
    const double hurdle = std::log(1e4 * static_cast<double>(period * period));
    for (std::size_t phase = 0; phase < period; ++phase) {
      own.clear();
      for (std::size_t i = phase; i < length; i += period) own.push_back(places[i]);
      if (5 * std::reduce(own.begin(), own.end()) > 4 * usual_place * own.size()) continue;
      const double margin = surprise_of(own, length) - hurdle;
      if (margin <= best) continue;
      best = margin;
      found.period = period;
      best_phase = (phase + times.size() - length) % period;
    }
  }
  if (found.period == 0) return std::nullopt;
  for (std::size_t i = best_phase; i < times.size(); i += found.period) found.steps.push_back(i);
  return found;
}

// The median amount by which those steps exceed the others around them.
double extra_of(const Found& found, Series times) {
  std::vector<double> extras;
  std::vector<double> around;
  const std::size_t reach = std::clamp<std::size_t>(found.period - 1, 1, 6);
  for (const std::size_t step : found.steps) {
    around.clear();
    for (std::size_t i = step - std::min(step, reach); i <= step + reach && i < times.size(); ++i) {
      if (i != step) around.push_back(times[i]);
    }
    extras.push_back(times[step] - median(around));
  }
  return median(extras);
}

double per_step(const Recurrence& cost) {
  return std::abs(cost.extra) / static_cast<double>(cost.period);
}

}  // namespace

std::vector<Recurrence> find_recurrences(Series times) {
  constexpr int most_phases = 8;
  std::vector<Recurrence> costs;
  if (times.size() < 8) return costs;
  std::vector<double> rest(times.begin(), times.end());
  const double least = least_share_of_mean * mean(times);
  // Each cost that is found is taken out of the times, and the search starts again.
  const auto take = [&](const std::optional<Found>& found) {
    if (!found) return false;
    const Recurrence cost{found->period, extra_of(*found, rest), found->exact};
    if (per_step(cost) < least) return false;
    // A cost that varies would leave stalls behind, so such steps get their neighbour's time.
    const bool dwarfs = cost.extra > 4 * median(rest);
    for (const std::size_t step : found->steps)
      rest[step] = dwarfs ? rest[step == 0 ? 1 : step - 1] : std::max(rest[step] - cost.extra, 0.0);
    const auto known = std::ranges::find(costs, cost.period, &Recurrence::period);
    if (known == costs.end()) {
      costs.push_back(cost);
    } else {
      known->extra += cost.extra;
    }
    return true;
  };
  for (int phases = 0; phases < most_phases; ++phases) {
    if (!take(find_by_stalls(rest)) && !take(find_by_ranks(rest, 1)) &&
        !take(find_by_ranks(rest, -1))) {
      break;
    }
  }
  std::ranges::sort(costs, std::greater{}, per_step);
  return costs;
}

std::size_t common_period(std::span<const Recurrence> costs) {
  std::size_t longest = 50;
  for (const Recurrence& cost : costs) longest = std::max(longest, cost.period);
  std::size_t common = 1;
  for (const Recurrence& cost : costs) {
    const std::size_t both = std::lcm(common, cost.period);
    if (both <= 4 * longest) common = both;
  }
  return common;
}

std::optional<OpenStall> find_open_stall(Series times, std::size_t earlier) {
  if (times.size() < 4) return std::nullopt;
  const double centre = median(times);
  const double largest = std::ranges::max(times) - centre;
  const std::vector<std::size_t> steps = slow_steps(times, centre, largest / 2);
  if (steps.empty() || steps.size() > 2) return std::nullopt;
  const double added = largest * static_cast<double>(steps.size());
  if (added < 0.05 * centre * static_cast<double>(times.size())) return std::nullopt;

  // A cost that first came at step n has a period of n at most.
  const std::size_t gap = steps.size() == 1 ? earlier + steps[0] + 1 : steps[1] - steps[0];
  if (gap < 2 || gap <= steps[0] || steps.back() + gap < times.size()) return std::nullopt;
  return OpenStall{largest, steps.back() + gap + 1};
}

}  // namespace stepbench::stats
