#include "stepbench/ledger/figures/saved_ratio.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "stepbench/stats/distributions.hpp"

namespace stepbench {
namespace {

// One run cannot show how far the next would land. At least this standard deviation is assumed.
constexpr double run_to_run_deviation = 0.04;
// With fewer processes than this, their spread says less than that assumption.
constexpr std::size_t enough_processes = 5;

double normal_reach(double confidence) { return stats::t_quantile(0.5 + confidence / 2, 1e9); }

// The statistic of each of `count` consecutive parts, in rising order.
std::vector<double> of_parts(stats::Series samples, std::size_t count, stats::Statistic statistic) {
  count = std::min(count, samples.size());
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t start = i * samples.size() / count;
    values[i] = statistic.of(samples.subspan(start, (i + 1) * samples.size() / count - start));
  }
  std::ranges::sort(values);
  return values;
}

// Where there are samples enough, each part holds a cost that comes every 100th step.
std::vector<double> part_means(stats::Series samples) {
  return of_parts(samples, std::clamp<std::size_t>(samples.size() / 100, 2, 5), {});
}

double log_range(const std::vector<double>& sorted) {
  return sorted.front() > 0 ? std::log(sorted.back() / sorted.front()) : 0;
}

// Goes by lower quartiles, which even a cost in every second step leaves alone.
std::vector<double> part_levels(stats::Series samples) {
  return of_parts(samples, std::clamp<std::size_t>(samples.size() / 10, 5, 20), {0.25});
}

// One side's statistic, and what is uncertain about it.
struct SideLevel {
  double value = 0;
  stats::Interval bounds{};  // without what only part of the run paid, and with it
  double below = 0;          // random errors, at the confidence asked for, as logarithms
  double above = 0;
  std::optional<double> swing{};  // empty where fresh processes have sampled the machine's drift
};

std::vector<double> of_processes(const Result& run, stats::Statistic statistic) {
  std::vector<double> values;
  stats::Series rest = run.samples_ns;
  for (const ProcessSummary& process : run.processes) {
    if (process.n <= 0 || process.n > std::ssize(rest)) return {};
    values.push_back(statistic.of(rest.first(process.n)));
    if (!(values.back() > 0)) return {};
    rest = rest.subspan(process.n);
  }
  return values;
}

// A t interval, with the variance tripled because successive runs correlate at about 0.5.
double reach_across(const std::vector<double>& values, double confidence) {
  const auto count = static_cast<double>(values.size());
  return stats::t_quantile(0.5 + confidence / 2, count - 1) *
         stats::standard_deviation(stats::logarithms(values)) * std::sqrt(3 / count);
}

// The share of the steps' time in which their thread was ready, and waited for a CPU.
double preempted_share(const Result& run) {
  if (run.machine && run.machine->preempted_share)
    return std::min(*run.machine->preempted_share, 0.9);
  double preempted_ns = 0;
  double wall_ns = 0;
  for (const StepLedger& step : run.steps) {
    if (!step.os) continue;
    preempted_ns += static_cast<double>(step.os->preempted_ns);
    wall_ns += static_cast<double>(step.wall_ns);
  }
  return wall_ns > 0 ? std::min(preempted_ns / wall_ns, 0.9) : 0;
}

// A cost is certain only if every part of the run paid it, which a lone outlier does not, and if
// it was not another process's turn on the CPU.
stats::Interval mean_bounds(const Result& run, double mean) {
  const std::vector<double> parts = part_means(run.samples_ns);
  const double high = parts.size() > 2 ? parts[parts.size() - 2] : parts.back();
  return {std::min(parts.front(), mean * (1 - preempted_share(run))), std::max(high, mean)};
}

// Other processes' turns on the CPU lengthen every long step, and so the median. Among short steps
// they may all have fallen into the tail.
double quantile_unpreempted(const Result& run, double probability, double value) {
  const double lost_ns = preempted_share(run) * run.stats.mean_ns;
  const double median_ns =
      std::clamp(run.stats.mean_ns - lost_ns, run.stats.median_ns - lost_ns, run.stats.median_ns);
  if (probability <= 0.5) return value - (run.stats.median_ns - median_ns);
  return std::max(value - lost_ns / (1 - probability), median_ns);
}

void add_quantile_error(stats::Series samples, double probability, double confidence,
                        SideLevel& level) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  const auto bounds = stats::percentile(samples, sorted, 100 * probability).bounds_ns;
  if (!bounds || !(bounds->low > 0)) return;
  const double scale = normal_reach(confidence) / normal_reach(0.9);  // each bound holds at 95%
  level.below = std::hypot(level.below, scale * std::log(level.value / bounds->low));
  level.above = std::hypot(level.above, scale * std::log(bounds->high / level.value));
}

SideLevel level_of(const Result& run, stats::Statistic statistic, const MachineSwing& swing,
                   double confidence) {
  const double value = statistic.of(run.samples_ns);
  SideLevel level{value, {value, value}};
  if (const auto values = of_processes(run, statistic); values.size() >= enough_processes) {
    level.below = level.above = reach_across(values, confidence);
    return level;
  }
  level.below = level.above =
      normal_reach(confidence) * std::max(run_to_run_deviation, swing.between_runs);
  const std::vector<double> levels = part_levels(run.samples_ns);
  level.swing = log_range(levels);
  if (statistic.probability) {
    add_quantile_error(run.samples_ns, *statistic.probability, confidence, level);
    level.bounds.low = quantile_unpreempted(run, *statistic.probability, value);
  } else {
    level.bounds = mean_bounds(run, value);
  }
  // Noise only ever slows a run, so its quickest part may show its true speed.
  if (levels.front() > 0)
    level.bounds.low = std::min(level.bounds.low, value * levels.front() / stats::median(levels));
  return level;
}

// A few runs whose own work drifts must not blunt the verdicts of all the others. So the largest
// tenth is left out, and the rest counts up to what shared cores were seen to do.
double common_swing(std::vector<double> swings) {
  if (swings.empty()) return 0;
  std::ranges::sort(swings);
  return std::min(swings[(swings.size() - 1) * 9 / 10], std::log(1.6));
}

double scatter_of_pairs(std::span<const Result> runs) {
  std::vector<double> changes;
  for (std::size_t i = 0; i + 1 < runs.size(); i += 2) {
    const double ratio = runs[i + 1].stats.median_ns / runs[i].stats.median_ns;
    if (std::isnormal(ratio)) changes.push_back(std::log(ratio));
  }
  return changes.empty() ? 0 : stats::robust_deviation(changes) / std::numbers::sqrt2;
}

}  // namespace

MachineSwing machine_swing(std::span<const Result> runs) {
  std::vector<double> levels;
  std::vector<double> means;
  for (const Result& run : runs) {
    if (run.samples_ns.empty()) continue;
    levels.push_back(log_range(part_levels(run.samples_ns)));
    means.push_back(log_range(part_means(run.samples_ns)));
  }
  MachineSwing swing{common_swing(std::move(levels))};
  // Among a few runs, stalls and scatter are more likely their own than the machine's.
  constexpr std::size_t enough_runs = 10;
  if (means.size() < enough_runs) return swing;
  swing.of_mean = common_swing(std::move(means));
  // Real changes scatter the pairs too, so the scatter counts only as far as the runs show noise.
  swing.between_runs = std::min({scatter_of_pairs(runs), swing.of_level / 2, 0.08});
  return swing;
}

SavedRatio saved_ratio(const Result& before, const Result& after, stats::Statistic statistic,
                       const MachineSwing& swing, double confidence) {
  const SideLevel old = level_of(before, statistic, swing, confidence);
  const SideLevel fresh = level_of(after, statistic, swing, confidence);
  SavedRatio ratio{fresh.value / old.value};
  const double probability = statistic.probability.value_or(0.5);
  const std::int64_t fewest = std::min(std::ssize(before.samples_ns), std::ssize(after.samples_ns));
  if (probability != 0.5 && fewest < stats::samples_needed(100 * probability)) return ratio;
  if (!(old.bounds.low > 0 && fresh.bounds.low > 0)) return ratio;

  const double common = std::max(swing.of_level, statistic.probability == 0.5 ? 0 : swing.of_mean);
  // What one side saw the machine do may have lasted for the whole of the other.
  const auto least_ratio = [&](const SideLevel& top, const SideLevel& bottom) {
    const double drift = top.swing || bottom.swing ? std::max(bottom.swing.value_or(0), common) : 0;
    return top.bounds.low / bottom.bounds.high /
           std::exp(std::hypot(top.below, bottom.above, drift));
  };
  ratio.interval = {least_ratio(fresh, old), 1 / least_ratio(old, fresh)};
  return ratio;
}

}  // namespace stepbench
