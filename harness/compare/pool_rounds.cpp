#include "stepbench/harness/compare/pool_rounds.hpp"

#include <algorithm>
#include <cmath>

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/compare/judge.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/pool_processes.hpp"
#include "stepbench/stats/between_runs.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

// The log ratio of `arm` over the first in each of up to `parts` successive parts of a round.
std::vector<double> log_ratios(const Result& round, std::size_t arm, bool by_mean,
                               std::size_t parts) {
  const std::vector<double> blocks = block_log_ratios(round, arm);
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

struct Design {
  const char* name;
  std::size_t parts;  ///< values that each round gives
  double negligible;  ///< the bias that the design cannot rule out
};

Result judge(std::vector<Result> rounds, const std::vector<std::string>& names,
             std::string statistic, const Design& design) {
  Result result = new_result("compare", "");
  for (const Result& round : rounds) inherit_incompleteness(round, result);
  std::erase_if(rounds, [](const Result& round) {
    return round.arms.empty() || round.arms[0].samples_ns.empty();
  });
  if (rounds.empty()) return result;
  if (statistic == "auto") statistic = text_of(rounds.front().settings, "statistic");

  std::vector<Comparison> comparisons;
  for (std::size_t arm = 1; arm < names.size(); ++arm) {
    std::vector<double> values;
    for (const Result& round : rounds) {
      std::ranges::copy(log_ratios(round, arm, statistic == "mean", design.parts),
                        std::back_inserter(values));
    }
    Comparison& comparison =
        comparisons.emplace_back(Comparison{.second = static_cast<std::int64_t>(arm),
                                            .ratio = std::exp(values.front()),
                                            .confidence = confidence_for(names.size() - 1),
                                            .statistic = statistic,
                                            .design = design.name,
                                            .processes = std::ssize(rounds)});
    if (values.size() < 2) continue;
    // Trimming would drop the very stalls that the mean is there to count.
    const stats::Estimate estimate =
        stats::centre_of(values, comparison.confidence, statistic != "mean");
    comparison.ratio = std::exp(estimate.value);
    comparison.ratio_ci = {std::exp(estimate.interval.low), std::exp(estimate.interval.high)};
  }

  result.settings = {{"block", rounds.front().settings.at("block")}, {"statistic", statistic}};
  for (std::size_t arm = 0; arm < names.size(); ++arm) {
    std::vector<Result> runs;
    runs.reserve(rounds.size());
    for (Result& round : rounds) runs.push_back(std::move(round.arms[arm]));
    Result& pooled = result.arms.emplace_back(pool_processes(std::move(runs)));
    pooled.name = names[arm];
    pooled.complete = true;  // the comparison as a whole says so
    add_findings(pooled);
    pooled.complete = result.complete;
    if (!result.machine || (pooled.machine && !pooled.machine->optimized))
      result.machine = pooled.machine;
    for (const std::string& note : pooled.notes) {
      if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(note);
    }
  }
  for (Comparison& comparison : comparisons)
    add_comparison(std::move(comparison), design.negligible, result);
  return result;
}

}  // namespace

void check_statistic(const std::string& statistic) {
  const std::vector<std::string> valid{"auto", "median", "mean"};
  if (std::ranges::count(valid, statistic) == 0)
    throw InputError(unknown_name("statistic", statistic, valid));
}

Result judge_across_processes(std::vector<Result> rounds, const std::vector<std::string>& names,
                              const std::string& statistic) {
  return judge(std::move(rounds), names, statistic, {"processes", 1, 0.002});
}

Result judge_in_process(Result round, const std::vector<std::string>& names,
                        const std::string& statistic) {
  std::vector<Result> rounds;
  rounds.push_back(std::move(round));
  return judge(std::move(rounds), names, statistic, {"in_process", 10, 0.01});
}

}  // namespace stepbench
