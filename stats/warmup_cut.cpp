#include "stepbench/stats/warmup_cut.hpp"

#include <algorithm>
#include <cmath>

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
  const double threshold = std::max(noise_ceiling(steady), median(steady) + least_excess);
  const SlowRun run =
      leading_slow_run(logs.first(logs.size() - reference / 2), threshold, 0.35, 1.5, 0.03);

  // If steady samples are often this slow too, a few slow ones at the start are no warm-up.
  const auto above = std::ranges::count_if(steady, [&](double x) { return x > threshold; });
  const double chance =
      std::pow(static_cast<double>(above) / static_cast<double>(reference), run.slow);
  if (run.length == 0 || (chance > 0.001 && logs[0] < quantile(steady, 0.99) + 2 * least_excess))
    return 0;

  // Noise hides the end of a gradual decay, so add a margin to its cut. A sharp drop needs none.
  const std::size_t cut = follow_decay(logs, run.length);
  const Series next = logs.subspan(cut, std::min<std::size_t>(5, logs.size() - cut));
  const Series last = logs.first(cut).last(std::min<std::size_t>(3, cut));
  const bool sharp = median(last) - median(next) > 2 * least_excess && median(next) < threshold;
  return sharp ? cut : std::min(cut + cut / 16 + 1, logs.size() - reference / 4);
}

}  // namespace stepbench::stats
