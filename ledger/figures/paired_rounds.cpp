#include "stepbench/ledger/figures/paired_rounds.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <utility>

#include "stepbench/ledger/figures/judge.hpp"
#include "stepbench/result/merge.hpp"
#include "stepbench/stats/between_runs.hpp"

namespace stepbench {
namespace {

// The log ratio of `arm` over the first in each of up to `parts` successive parts of a round.
std::vector<double> log_ratios(const Round& round, std::size_t arm, bool by_mean,
                               std::size_t parts) {
  const std::vector<double> blocks =
      block_log_ratios(round.arms[arm].samples_ns, round.arms[0].samples_ns, round.block);
  std::vector<double> values;
  parts = std::min(parts, blocks.size());
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = blocks.size() * part / parts;
    const std::size_t count = blocks.size() * (part + 1) / parts - first;
    const auto mean_of = [&](std::size_t side) {
      const stats::Series samples = round.arms[side].samples_ns;
      const std::size_t length = samples.size() / blocks.size();
      return std::max(stats::mean(samples.subspan(first * length, count * length)), 1e-3);
    };
    values.push_back(by_mean ? std::log(mean_of(arm) / mean_of(0))
                             : stats::median(stats::Series{blocks}.subspan(first, count)));
  }
  return values;
}

Comparison ratio_of(const Rounds& all, std::size_t arm, const std::string& statistic) {
  std::vector<double> values;
  for (const Round& round : all.rounds) {
    std::ranges::copy(log_ratios(round, arm, statistic == "mean", all.fresh_processes ? 1 : 10),
                      std::back_inserter(values));
  }
  Comparison comparison{.second = static_cast<std::int64_t>(arm),
                        .ratio = std::exp(values.front()),
                        .confidence = confidence_for(all.names.size() - 1),
                        .statistic = statistic,
                        .design = all.fresh_processes ? "processes" : "in_process",
                        .processes = std::ssize(all.rounds)};
  if (values.size() < 2) return comparison;
  // The mean is chosen to count stalls, and trimming would drop them.
  const stats::Estimate estimate =
      stats::centre_of(values, comparison.confidence, statistic != "mean");
  comparison.ratio = std::exp(estimate.value);
  comparison.ratio_ci = {std::exp(estimate.interval.low), std::exp(estimate.interval.high)};
  return comparison;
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

std::vector<double> block_medians(stats::Series samples, std::int64_t block) {
  std::vector<double> medians;
  for (; std::ssize(samples) >= block; samples = samples.subspan(block)) {
    medians.push_back(stats::median(samples.first(block)));
  }
  return medians;
}

std::vector<double> block_log_ratios(stats::Series arm, stats::Series first, std::int64_t block) {
  std::vector<double> ratios = stats::logarithms(block_medians(arm, block));
  const std::vector<double> below = stats::logarithms(block_medians(first, block));
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] -= below[i];
  return ratios;
}

Result figures_of_parts(Rounds all) {
  Result result;
  std::vector<Round>& rounds = all.rounds;
  for (const Round& round : rounds) inherit_incompleteness(round, result);
  std::erase_if(rounds, [](const Round& round) {
    return round.arms.empty() || round.arms[0].samples_ns.empty();
  });
  if (rounds.empty()) return result;

  std::string statistic = all.statistic;
  if (statistic == "auto") statistic = rounds.front().bursty ? "mean" : "median";
  result.settings = {{"block", rounds.front().block}, {"statistic", statistic}};
  std::vector<Comparison> comparisons;
  for (std::size_t arm = 1; arm < all.names.size(); ++arm) {
    comparisons.push_back(ratio_of(all, arm, statistic));
  }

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
  const double negligible = all.fresh_processes ? 0.002 : 0.01;
  for (Comparison& comparison : comparisons) {
    add_comparison(std::move(comparison), negligible, result);
  }
  return result;
}

}  // namespace stepbench
