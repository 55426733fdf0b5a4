#include "stepbench/stats/warmup_cut.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace stepbench::stats {
namespace {

struct SlowRun {
  std::size_t length = 0;
  int slow = 0;  ///< samples in it that are above the threshold
};

// Finds the stretch at the start in which more than `share` of the samples are above `threshold`.
// It ends at the peak of a cumulative sum (Page, 1954). The search stops once the sum is well below
// its peak, so that a later burst of noise does not extend the stretch.
SlowRun leading_slow_run(Series logs, double threshold, double share, double patience,
                         double part_of_peak) {
  SlowRun best;
  double sum = 0;
  double peak = 0;
  int slow = 0;
  for (std::size_t i = 0; i < logs.size() && peak - sum <= patience + part_of_peak * peak; ++i) {
    const int mark = logs[i] > threshold ? 1 : 0;
    slow += mark;
    sum += mark - share;
    if (sum <= peak) continue;
    peak = sum;
    best = {i + 1, slow};
  }
  return best;
}

// How high noise alone goes for several samples in a row: the p90 of running medians of five.
double noise_ceiling(Series logs) {
  constexpr std::size_t window = 5;
  const std::size_t stride = logs.size() / 4096 + 1;
  std::vector<double> levels;
  for (std::size_t i = 0; i + window <= logs.size(); i += stride) {
    levels.push_back(median(logs.subspan(i, window)));
  }
  return quantile(levels, 0.9);
}

// The median, or where every second sample is slow, that of the slow ones.
double usual_level(Series logs) {
  std::array<std::vector<double>, 2> halves;
  for (std::size_t i = 0; i < logs.size(); ++i) halves.at(i % 2).push_back(logs[i]);
  const auto [fast, slow] = std::minmax({median(halves[0]), median(halves[1])});
  const double noise = std::max(robust_deviation(halves[0]), robust_deviation(halves[1]));
  return slow - fast > 3 * noise ? slow : median(logs);
}

double share_above(Series logs, double threshold) {
  const auto above = std::ranges::count_if(logs, [&](double x) { return x > threshold; });
  return static_cast<double>(above) / static_cast<double>(logs.size());
}

// An upper bound on the chance of so many slow samples in the run, if `usual_share` of all samples
// are slow (Chernoff, 1952).
double chance_of(const SlowRun& run, double usual_share) {
  const double slow = run.slow;
  const double fast = static_cast<double>(run.length) - slow;
  const double share = slow / (slow + fast);
  if (share <= usual_share) return 1;
  return std::exp(slow * std::log(usual_share / share) +
                  (fast > 0 ? fast * std::log((1 - usual_share) / (1 - share)) : 0));
}

// Follows a gradual decay below the noise ceiling, by comparing each stretch with the one after it.
std::size_t follow_decay(Series logs, std::size_t cut) {
  for (int round = 0; round < 3; ++round) {
    const std::size_t stretch = cut * 3 / 5 + 4;
    if (cut + stretch + 8 > logs.size()) break;
    const Series rest = logs.subspan(cut + stretch);
    const Series after = rest.first(std::min(rest.size(), std::max<std::size_t>(2 * stretch, 30)));
    const double threshold = median(after) + std::max(0.03, 0.5 * robust_deviation(after));
    const std::size_t more =
        leading_slow_run(logs.subspan(cut, stretch), threshold, 0.6, 3, 0.5).length;
    cut += more;
    if (10 * more < 7 * stretch) break;
  }
  return cut;
}

}  // namespace

std::size_t warmup_cut(Series logs, std::size_t reference) {
  constexpr double least_excess = 0.09;
  const Series steady = logs.last(reference);
  const double threshold = std::max(noise_ceiling(steady), usual_level(steady) + least_excess);
  // Where every third sample is slow throughout, a warm-up needs a larger share of slow ones.
  const double least_share = std::max(0.35, share_above(steady, threshold) + 0.15);
  const SlowRun run =
      leading_slow_run(logs.first(logs.size() - reference / 2), threshold, least_share, 1.5, 0.03);
  if (run.length == 0) return 0;

  // If later samples are often this slow too, only first ones that are slower than any count.
  const double usual_share =
      std::max(share_above(steady, threshold), 0.5 / static_cast<double>(reference));
  if (chance_of(run, usual_share) > 0.001) {
    const double extreme = quantile(steady, 0.99) + least_excess;
    const Series start = logs.first(run.length);
    return static_cast<std::size_t>(
        std::ranges::find_if(start, [&](double x) { return x < extreme; }) - start.begin());
  }

  // Noise hides the end of a gradual decay, so add a margin to its cut. A sharp drop needs none.
  const std::size_t cut = follow_decay(logs, run.length);
  const Series next = logs.subspan(cut, std::min<std::size_t>(5, logs.size() - cut));
  const Series last = logs.first(cut).last(std::min<std::size_t>(3, cut));
  const bool sharp = median(last) - median(next) > 2 * least_excess && median(next) < threshold;
  return sharp ? cut : std::min(cut + cut / 16 + 1, logs.size() - reference / 4);
}

}  // namespace stepbench::stats
