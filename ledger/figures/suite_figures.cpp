#include "stepbench/ledger/figures/suite_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "stepbench/ledger/figures/judge.hpp"
#include "stepbench/ledger/figures/paired_rounds.hpp"
#include "stepbench/result/failure.hpp"

namespace stepbench {
namespace {

constexpr std::array suite_side_names{"old", "new"};

Result failed_pair(CaseRecord& record) {
  Result pair;
  Comparison& comparison = pair.comparisons.emplace_back(Comparison{.design = "processes"});
  comparison.ratio = comparison.mean_ratio = std::numeric_limits<double>::quiet_NaN();
  for (std::size_t side = 0; side < 2; ++side) {
    Result& arm = pair.arms.emplace_back(std::move(record.alone[side]).value_or(Result{}));
    arm.name = record.rounds.names[side];
    if (!arm.complete)
      comparison.obstacle =
          fmt::format("the {} side failed: {}", suite_side_names[side], failure_of(arm));
  }
  return pair;
}

// Both sides have the case, but it never got a turn.
Result unmeasured_pair(CaseRecord& record) {
  Result pair = failed_pair(record);
  pair.comparisons.front().obstacle = "it was not measured side by side";
  return pair;
}

Result pair_of(CaseRecord& record, const std::vector<SuiteSide>& sides) {
  Result pair = record.failed()                ? failed_pair(record)
                : record.rounds.rounds.empty() ? unmeasured_pair(record)
                                               : figures_of_parts(std::move(record.rounds));
  for (std::size_t side = 0; side < 2; ++side) pair.arms[side].git = sides[side].git;
  return pair;
}

void add_pair_to_suite(Result pair, Result& result) {
  Comparison& comparison = result.comparisons.emplace_back(std::move(pair.comparisons.front()));
  comparison.first = std::ssize(result.arms);
  comparison.second = comparison.first + 1;
  for (Result& arm : pair.arms) result.arms.push_back(std::move(arm));
  if (!result.machine) result.machine = pair.machine;
  for (const std::string& note : pair.notes) note_once(note, result);
}

void add_lone_side(const CaseRecord& record, Result& result) {
  const std::size_t side = record.alone[0] ? 0 : 1;
  const Result& run = record.alone[side].value();
  result.unpaired.push_back({record.about.name, suite_side_names[side],
                             run.stats.n > 0 ? std::optional{run.stats.median_ns} : std::nullopt,
                             failure_of(run)});
}

}  // namespace

Result figures_of_parts(SuiteParts parts) {
  if (parts.sides.empty()) {
    Result result;
    Suite& suite = result.suite.emplace();
    for (CaseRecord& record : parts.cases) {
      record.about.position = std::ssize(result.arms);
      Result& run = result.arms.emplace_back(std::move(record.alone[0].value()));
      run.name = record.about.name;
      run.trace.reset();
      if (!result.machine) result.machine = run.machine;
      for (const std::string& note : run.notes) note_once(note, result);
      suite.cases.push_back(std::move(record.about));
    }
    return result;
  }

  const auto pairs = std::ranges::count_if(parts.cases, &CaseRecord::on_both_sides);
  if (CaseRecord* only = parts.cases.data();
      parts.as_one_comparison && pairs == 1 && !only->failed() && !only->rounds.rounds.empty()) {
    only->rounds.names = {parts.sides[0].name, parts.sides[1].name};
    return pair_of(*only, parts.sides);
  }
  Result result;
  result.suite = {parts.sides};
  for (CaseRecord& record : parts.cases) {
    if (record.on_both_sides()) {
      record.about.position = std::ssize(result.comparisons);
      record.rounds.other_comparisons = pairs - 1;
      add_pair_to_suite(pair_of(record, parts.sides), result);
    } else {
      add_lone_side(record, result);
    }
    result.suite->cases.push_back(std::move(record.about));
  }
  return result;
}

}  // namespace stepbench
