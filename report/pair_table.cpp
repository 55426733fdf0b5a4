#include "stepbench/report/pair_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stepbench/report/comparison_text.hpp"
#include "stepbench/report/suite_text.hpp"
#include "stepbench/result/failure.hpp"
#include "stepbench/stats/statistic.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

PairRow row_of_pair(const Result& result, const Comparison& pair) {
  const Result& old = result.arms.at(pair.first);
  const bool failed = std::isnan(pair.ratio);
  const auto& interval = pair.ratio_ci;
  return {old.name.substr(0, old.name.rfind(old_side_suffix)),
          time_text(old, pair),
          time_text(result.arms.at(pair.second), pair),
          pair.statistic,
          ratio_text(pair.ratio),
          interval ? fmt::format("{:.3f} to {:.3f}", interval->low, interval->high) : "",
          verdict_text(pair),
          pair.obstacle,
          failed || pair.verdict == "slower"};
}

PairRow row_of_unpaired(const Unpaired& left) {
  const bool old = left.side == "old";
  const bool failed = !left.failure.empty();
  PairRow row{left.name, "missing", "missing", "median", "-"};
  (old ? row.before : row.after) = left.median_ns ? format_duration(*left.median_ns)
                                   : failed       ? "failed"
                                                  : "-";
  row.verdict = "only in " + left.side;
  if (failed) row.reason = fmt::format("the {} side failed: {}", left.side, left.failure);
  row.alarming = failed;
  return row;
}

}  // namespace

std::vector<PairRow> pair_table(const Result& result) {
  std::vector<PairRow> rows;
  const std::size_t count = result.comparisons.size() + result.unpaired.size();
  const bool saved = !result.comparisons.empty() && result.comparisons.front().design == "saved";
  if (!result.suite && (count < 2 || !saved)) return rows;
  rows.reserve(count);
  for (const Comparison& pair : result.comparisons) rows.push_back(row_of_pair(result, pair));
  for (const Unpaired& left : result.unpaired) rows.push_back(row_of_unpaired(left));
  const std::vector<BenchmarkCheck> checks = checks_of(result);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    using enum BenchmarkCheck::Status;
    const BenchmarkCheck::Status status = checks[i].status;
    if (result.suite && (status == added || status == removed))
      rows[i].verdict = status == added ? "new" : "removed";
    if (result.suite && status == failed && checks[i].comparison == nullptr)
      rows[i].verdict = "failed";
    if (!result.gate) continue;
    rows[i].alarming = checks[i].fails_gate();
    if (rows[i].verdict == "inconclusive")
      rows[i].verdict = status == passed ? "within the limit" : "undecided";
  }
  return rows;
}

bool has_changes_to_show(const Result& result, const Comparison& comparison) {
  const bool negligible = result.suite && std::abs(comparison.ratio - 1) < 0.01;
  return shows_change(comparison) && !comparison.rows.empty() && !negligible;
}

std::string pair_table_caption(const Result& result) {
  std::string text = "New over old, from runs that were measured separately.";
  if (result.suite) {
    const auto side = [&](std::size_t i) {
      const auto& [name, git] = result.suite->sides.at(i);
      return git ? fmt::format("{} ({})", name, git_text(*git)) : name;
    };
    text = fmt::format("Old is {}, and new is {}. They took turns, in fresh processes.", side(0),
                       side(1));
  }
  const auto judged = std::ranges::find_if(
      result.comparisons, [](const Comparison& pair) { return pair.ratio_ci.has_value(); });
  if (result.comparisons.empty() || (result.suite && judged == result.comparisons.end()))
    return text;
  const double chance = 1 - (result.suite ? *judged : result.comparisons.front()).confidence;
  return text + fmt::format(" All intervals hold together with {:.4g}% confidence.",
                            100 * (1 - chance * static_cast<double>(result.comparisons.size())));
}

std::string time_text(const Result& arm, const Comparison& comparison) {
  if ((comparison.design == "saved" || arm.samples_ns.empty()) && !failure_of(arm).empty())
    return "failed";
  const auto statistic = stats::statistic_named(comparison.statistic);
  return statistic && !arm.samples_ns.empty() ? format_duration(statistic->of(arm.samples_ns))
                                              : "-";
}

}  // namespace stepbench
