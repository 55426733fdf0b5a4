#include "stepbench/ledger/figures/paired_rounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "stepbench/ledger/figures/device_ratio.hpp"
#include "stepbench/ledger/figures/judge.hpp"
#include "stepbench/ledger/figures/output_check.hpp"
#include "stepbench/ledger/figures/paired_ratio.hpp"
#include "stepbench/result/merge.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// Twice the longest of the common short periods.
constexpr std::int64_t fewest_calls_for_same = 40;

// Something that may move the logarithm of the ratio by `change`.
struct Doubt {
  double change = 0;
  std::string reason;
  bool weak = false;  // it rules out only `same`
};

double largest_excess_ns(const Rounds& all, std::size_t arm) {
  double largest = 0;
  for (const Round& round : all.rounds)
    largest = std::max(largest, round.arms[arm].stats.max_ns - round.arms[arm].stats.median_ns);
  return largest;
}

// A stall that the other arm has too is the machine's.
Doubt doubt_from_open_stall(const Rounds& all, std::size_t arm, std::size_t other) {
  const Round& round = all.rounds.front();
  const ArmRecord& record = round.records[arm];
  if (record.open_stall_ns <= 3 * largest_excess_ns(all, other)) return {};
  const Result& side = round.arms[arm];
  const double stall_ns = record.open_stall_ns * static_cast<double>(side.calls_per_sample);
  const double change =
      std::log1p(stall_ns / (side.stats.median_ns * static_cast<double>(record.calls)));
  return {
      arm == 0 ? -change : change,
      fmt::format("one call of {} took {} more, and the time ran out before it could come again",
                  all.names[arm], format_duration(stall_ns))};
}

std::vector<Doubt> doubts_about(const Rounds& all, std::size_t arm, const PairedRatio& paired) {
  // A drift that has not ended may go on for several times as far as it has been seen to.
  const double drift = all.rounds.front().records[arm].drift;
  std::vector<Doubt> doubts{
      {5 * drift, fmt::format("its time was still {} against that of {}",
                              drift < 0 ? "falling" : "rising", all.names[0])}};
  if (all.statistic == "auto" || all.statistic == "mean") {
    doubts.push_back(doubt_from_open_stall(all, arm, 0));
    doubts.push_back(doubt_from_open_stall(all, 0, arm));
  }
  for (const auto& [change, weak] :
       {std::pair{paired.unproven_stalls, false}, {paired.possible_stalls, true}}) {
    doubts.push_back(
        {change,
         fmt::format("{} has rare slow calls that move the mean, but too few to measure",
                     all.names[change > 0 ? arm : 0]),
         weak});
  }
  return doubts;
}

bool overturns(const Doubt& doubt, const Comparison& comparison) {
  if (comparison.verdict == "same") return std::abs(doubt.change) > 0.01;
  if (doubt.weak) return false;
  if (comparison.verdict == "slower") return std::log(comparison.ratio) + doubt.change < 0;
  if (comparison.verdict == "faster") return std::log(comparison.ratio) + doubt.change > 0;
  return std::abs(doubt.change) > 0.1;  // it may be why the interval is wide
}

// `samples` is their number in each arm.
std::string reason_to_withhold(const std::vector<Doubt>& doubts, const Comparison& comparison,
                               std::int64_t samples) {
  if (comparison.outputs == "nan") return comparison.outputs_detail;
  const auto strong = std::ranges::find_if(
      doubts, [&](const Doubt& doubt) { return overturns(doubt, comparison); });
  if (strong != doubts.end()) return strong->reason;
  const std::int64_t calls = std::min(comparison.longest_run.value_or(0), samples);
  if (comparison.verdict != "same" || calls >= fewest_calls_for_same) return {};
  return fmt::format("{} calls are too few to show a cost that comes every few steps", calls);
}

// The comparison shows what all its arms have in common.
void take_common_facts(Result& result) {
  result.parameters = result.arms.front().parameters;
  for (const Result& arm : result.arms) {
    if (!result.machine || (arm.machine && !arm.machine->optimized)) result.machine = arm.machine;
    for (const std::string& note : arm.notes) note_once(note, result);
    std::erase_if(result.parameters, [&](const auto& parameter) {
      return text_of(arm.parameters, parameter.first) != to_text(parameter.second);
    });
  }
}

}  // namespace

Result figures_of_parts(Rounds all) {
  Result result;
  std::vector<Round>& rounds = all.rounds;
  for (const Round& round : rounds) inherit_incompleteness(round, result);
  std::erase_if(rounds, [](const Round& round) {
    return round.arms.empty() || round.arms[0].samples_ns.empty();
  });
  if (rounds.empty()) return result;

  std::vector<std::pair<Comparison, std::vector<Doubt>>> judged;
  for (std::size_t arm = 1; arm < all.names.size(); ++arm) {
    PairedRatio paired = paired_ratio(all, arm);
    check_outputs(all, paired.comparison);
    paired.comparison.device = device_ratio(all, arm);
    for (const Round& round : rounds) {
      paired.comparison.longest_run =
          std::max(paired.comparison.longest_run.value_or(0),
                   std::min(round.records[0].calls, round.records[arm].calls));
    }
    judged.emplace_back(paired.comparison, doubts_about(all, arm, paired));
  }
  result.settings = {{"block", rounds.front().plan.block},
                     {"statistic", judged.front().first.statistic}};

  for (std::size_t arm = 0; arm < all.names.size(); ++arm) {
    std::vector<Result> runs;
    runs.reserve(rounds.size());
    for (Round& round : rounds) runs.push_back(std::move(round.arms[arm]));
    Result& merged = result.arms.emplace_back(merge(std::move(runs)));
    merged.name = all.names[arm];
    inherit_incompleteness(result, merged);
  }
  take_common_facts(result);
  if (result.machine) result.machine->other_load = all.other_load;

  // The bias that the design cannot rule out: one process keeps one memory layout throughout.
  const double negligible = all.fresh_processes ? 0.001 : 0.01;
  for (const auto& [comparison, doubts] : judged) {
    add_comparison(comparison, negligible, result);
    Comparison& added = result.comparisons.back();
    if (!added.obstacle.empty()) continue;
    added.obstacle = reason_to_withhold(doubts, added, result.arms.front().stats.n);
    if (added.obstacle.empty()) continue;
    added.verdict = "inconclusive";
    added.ratio_ci.reset();
  }
  return result;
}

}  // namespace stepbench
