#include "stepbench/ledger/figures/paired_ratio.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include "stepbench/ledger/figures/judge.hpp"
#include "stepbench/ledger/figures/round_parts.hpp"
#include "stepbench/stats/between_runs.hpp"
#include "stepbench/stats/distributions.hpp"
#include "stepbench/stats/statistic.hpp"

namespace stepbench {
namespace {

using RoundParts = std::vector<RoundPart>;
using LogRatios = std::vector<double>;  // independent values of the logarithm of the ratio

struct Periods {
  bool any = false;
  bool in_step = true;  // every cost falls on the same places of each turn's period
};

Periods periods_of(const Plan& plan, std::size_t arm) {
  Periods periods;
  for (const std::size_t side : {std::size_t{0}, arm}) {
    for (const PeriodicCost& cost : plan.arms[side].costs) {
      periods.any = true;
      periods.in_step &= cost.exact && plan.block % cost.period == 0;
    }
  }
  return periods;
}

LogRatios typical_ratios(const RoundParts& parts, std::size_t arm, bool periodic) {
  LogRatios values;
  for (const RoundPart& part : parts) {
    values.push_back(part.typical_log_ratio(arm));
    if (periodic) values.back() += std::log(part.periodic_factor(arm) / part.periodic_factor(0));
  }
  return values;
}

// Their mean is the logarithm of the ratio of the two overall means. The mean of each part's own
// logarithm would count a large, rare cost for too little. This is the delta method.
// A part counts with its samples, but the longest, which is one process, no more than the next.
LogRatios mean_ratios(const RoundParts& parts, std::size_t arm, bool lead_in_stalls) {
  std::vector<double> counts;
  for (const RoundPart& part : parts)
    counts.push_back(static_cast<double>(part.samples(arm).size()));
  std::vector<double> sorted = counts;
  std::ranges::sort(sorted, std::greater{});
  std::vector<double> first;
  std::vector<double> second;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const double weight = std::min(counts[i], sorted[parts.size() > 1 ? 1 : 0]);
    first.push_back(weight * parts[i].mean_ns(0, lead_in_stalls));
    second.push_back(weight * parts[i].mean_ns(arm, lead_in_stalls));
  }
  const double first_ns = stats::mean(first);
  const double second_ns = stats::mean(second);
  LogRatios values(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i)
    values[i] = std::log(second_ns / first_ns) + second[i] / second_ns - first[i] / first_ns;
  return values;
}

// Parts are joined until their samples bound the percentile. Empty if all together do not.
LogRatios percentile_ratios(const RoundParts& parts, std::size_t arm, double probability) {
  LogRatios values;
  std::array<std::vector<double>, 2> sides;
  for (const RoundPart& part : parts) {
    std::ranges::copy(part.samples(0), std::back_inserter(sides[0]));
    std::ranges::copy(part.samples(arm), std::back_inserter(sides[1]));
    if (std::ssize(sides[0]) < stats::samples_needed(100 * probability)) continue;
    values.push_back(std::log(std::max(stats::quantile(sides[1], probability), 1e-3) /
                              std::max(stats::quantile(sides[0], probability), 1e-3)));
    sides = {};
  }
  return values;
}

bool means_stand_apart(const LogRatios& typical, LogRatios means) {
  if (means.size() < 3) return false;
  std::ranges::transform(means, typical, means.begin(), std::minus{});
  const stats::Estimate gap = stats::centre_of(means, 0.999);
  return std::abs(gap.value) > 0.01 && !gap.interval.contains(0);
}

struct Excesses {
  std::vector<double> stalls_ns;  // of every turn
  double samples = 0;
  double median_ns = 0;
};

Excesses excesses_of(const RoundParts& parts, std::size_t arm) {
  Excesses excesses;
  std::vector<double> medians;
  for (const RoundPart& part : parts) {
    medians.push_back(stats::median(part.samples(arm)));
    std::ranges::copy(part.stalls_ns(arm), std::back_inserter(excesses.stalls_ns));
    excesses.samples += static_cast<double>(part.samples(arm).size());
  }
  excesses.median_ns = std::max(stats::median(medians), 1e-3);
  return excesses;
}

// The machine's own stalls hit each arm in proportion to its time. Returns the logarithm of the
// factor by which stalls change the ratio, if one arm has so many more that `chance` would not give
// them. Else 0.
double surplus_of_stalls(const Excesses& first, const Excesses& second, double chance) {
  const double share_of_second = second.median_ns / (first.median_ns + second.median_ns);
  double surplus = 0;
  for (const double times_the_step : {0.5, 2.0, 8.0, 32.0, 128.0}) {
    const auto stalls_of = [&](const Excesses& side) {
      std::pair<std::int64_t, double> count_and_factor{0, 1};
      for (const double excess : side.stalls_ns) {
        if (excess < times_the_step * std::max(first.median_ns, second.median_ns)) continue;
        ++count_and_factor.first;
        count_and_factor.second += excess / side.median_ns / side.samples;
      }
      return count_and_factor;
    };
    const auto [in_first, first_factor] = stalls_of(first);
    const auto [in_second, second_factor] = stalls_of(second);
    const std::int64_t stalls = in_first + in_second;
    const double change = std::log(second_factor / first_factor);
    if (stalls == 0 || std::abs(change) <= std::max(std::abs(surplus), 0.02)) continue;
    const bool lopsided =
        change > 0 ? in_second > stats::binomial_quantile(1 - chance, stalls, share_of_second)
                   : in_first > stats::binomial_quantile(1 - chance, stalls, 1 - share_of_second);
    if (lopsided) surplus = change;
  }
  return surplus;
}

// A cost that only one arm has is no effect of memory layout. Layout can then explain at most the
// difference between the arms' ordinary calls.
stats::Interval allow_for_layout(stats::Estimate estimate, const RoundParts& parts,
                                 const Plan& plan, std::size_t arm, double bias) {
  const double most = std::log1p(bias);
  double ordinary = 0;
  for (const RoundPart& part : parts)
    ordinary += part.typical_log_ratio(arm, 0) / static_cast<double>(parts.size());
  const bool own_cost = plan.arms[0].costs.empty() != plan.arms[arm].costs.empty() &&
                        std::abs(estimate.value - ordinary) > 0.02;
  return {estimate.interval.low - (own_cost ? std::clamp(ordinary, 0.0, most) : most),
          estimate.interval.high + (own_cost ? std::clamp(-ordinary, 0.0, most) : most)};
}

}  // namespace

PairedRatio paired_ratio(const Rounds& all, std::size_t arm) {
  const Round& first_round = all.rounds.front();
  const Plan& plan = first_round.plan;
  const Periods periods = periods_of(plan, arm);
  const RoundParts parts = parts_of(all, periods.any ? 5 : 1);
  const LogRatios means = mean_ratios(parts, arm, !periods.any && !plan.bursty);
  PairedRatio paired{{.second = static_cast<std::int64_t>(arm),
                      .confidence = confidence_for(all.names.size() - 1 + all.other_comparisons),
                      .statistic = all.statistic,
                      .design = all.fresh_processes ? "processes" : "in_process",
                      .processes = std::ssize(all.rounds),
                      .layout_allowance = first_round.records[arm].layout_bias}};
  Comparison& comparison = paired.comparison;

  LogRatios values = typical_ratios(parts, arm, periods.any && all.statistic == "auto");
  bool by_plain_mean = all.statistic == "mean";
  if (all.statistic == "auto" || by_plain_mean) {
    const Excesses first = excesses_of(parts, 0);
    const Excesses second = excesses_of(parts, arm);
    const auto surplus = [&](double chance) {
      return periods.any ? 0 : surplus_of_stalls(first, second, chance);
    };
    by_plain_mean = by_plain_mean || plan.bursty || !periods.in_step ||
                    means_stand_apart(values, means) || surplus(1e-4) != 0;
    comparison.statistic = by_plain_mean || periods.any ? "mean" : "median";
    const double gap = stats::mean(means) - stats::median(values);
    if (!by_plain_mean) paired.unproven_stalls = std::abs(gap) > 0.25 ? gap : surplus(0.002);
    const double possible = std::abs(gap) > 0.15 && !by_plain_mean ? gap : surplus(0.07);
    paired.possible_stalls = std::abs(possible) > 0.05 ? possible : paired.unproven_stalls;
  }
  comparison.ratio = std::exp(by_plain_mean ? stats::mean(means) : stats::median(values));
  std::vector<double> errors;
  for (const RoundPart& part : parts) errors.push_back(part.typical_error(arm));
  if (by_plain_mean) {
    values = means;
  } else if (const auto statistic = stats::statistic_named(all.statistic);
             statistic && statistic->probability != 0.5) {
    values = percentile_ratios(parts, arm, statistic->probability.value_or(0.5));
    errors.assign(values.size(), 0);
    comparison.ratio = values.empty() ? std::nan("") : std::exp(values.front());
    if (values.size() < 2) {
      comparison.obstacle =
          fmt::format("{} needs {} samples of each arm", all.statistic,
                      2 * stats::samples_needed(100 * statistic->probability.value_or(0.5)));
    }
  }
  if (values.size() < 2) return paired;

  // The plain mean is chosen to count stalls, and a robust estimate would drop them.
  const stats::Estimate estimate =
      by_plain_mean ? stats::centre_of(values, comparison.confidence)
                    : stats::robust_centre_of(values, errors, comparison.confidence);
  const stats::Interval interval =
      allow_for_layout(estimate, parts, plan, arm, comparison.layout_allowance);
  comparison.ratio = std::exp(estimate.value);
  comparison.ratio_ci = {std::exp(interval.low), std::exp(interval.high)};
  return paired;
}

}  // namespace stepbench
