#include "stepbench/report/pair_table.hpp"

#include <fmt/format.h>

#include <cmath>

#include "stepbench/report/comparison_text.hpp"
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
  if (count < 2 || result.comparisons.empty() || result.comparisons.front().design != "saved")
    return rows;
  rows.reserve(count);
  for (const Comparison& pair : result.comparisons) rows.push_back(row_of_pair(result, pair));
  for (const Unpaired& left : result.unpaired) rows.push_back(row_of_unpaired(left));
  return rows;
}

std::string pair_table_caption(const Result& result) {
  const double chance = 1 - result.comparisons.front().confidence;
  return fmt::format(
      "New over old, from runs that were measured separately. All intervals hold together with "
      "{:.4g}% confidence.",
      100 * (1 - chance * static_cast<double>(result.comparisons.size())));
}

std::string time_text(const Result& arm, const Comparison& comparison) {
  if (comparison.design == "saved" && !failure_of(arm).empty()) return "failed";
  const auto statistic = stats::statistic_named(comparison.statistic);
  return statistic && !arm.samples_ns.empty() ? format_duration(statistic->of(arm.samples_ns))
                                              : "-";
}

}  // namespace stepbench
