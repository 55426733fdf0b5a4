#include "stepbench/report/suite_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stepbench/report/comparison_text.hpp"
#include "stepbench/result/checks.hpp"
#include "stepbench/result/failure.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

SuiteTable table_of_runs(const Result& result) {
  const bool repeated = std::ranges::all_of(
      result.arms, [](const Result& run) { return run.stats.ci_scope != "run"; });
  SuiteTable runs{
      fmt::format("Each interval is of the median, at 95%, and holds {}.",
                  repeated ? "across fresh processes" : "for this run only"),
      {{"benchmark", "median", "interval", "mean", "samples", "costs most", "findings"}, 4}};
  for (const Result& run : result.arms) {
    if (const std::string failure = failure_of(run); !failure.empty()) {
      runs.table.rows.push_back({run.name, "failed", "", "", "", "", ""});
      runs.caption += fmt::format(" {} failed: {}.", run.name, failure);
      continue;
    }
    std::vector<std::string> codes;
    codes.reserve(run.findings.size());
    for (const Finding& finding : run.findings) codes.push_back(finding.code);
    const auto& interval = run.stats.median_ci_ns;
    runs.table.rows.push_back(
        {run.name, format_duration(run.stats.median_ns),
         interval ? format_duration(interval->low) + " to " + format_duration(interval->high) : "-",
         format_duration(run.stats.mean_ns), format_count(run.stats.n),
         run.costs.empty() ? "" : run.costs.front().kind + ' ' + run.costs.front().name,
         join(codes, ", ")});
  }
  return runs;
}

std::string grid_cell(const Result& result, const SuiteCase& each) {
  if (!each.position) return "-";
  if (result.suite->sides.empty()) {
    const Result& run = result.arms.at(*each.position);
    return failure_of(run).empty() ? format_duration(run.stats.median_ns) : "failed";
  }
  const Comparison& comparison = result.comparisons.at(*each.position);
  if (std::isnan(comparison.ratio)) return "failed";
  return (shows_change(comparison) ? comparison.verdict + ' ' : "") + ratio_text(comparison.ratio);
}

// The last parameter goes across, and the others down.
SuiteTable table_of_grid(const Result& result, const std::string& grid) {
  SuiteTable made{grid + (result.suite->sides.empty() ? ": the median step" : ": new over old"),
                  {{grid}}};
  TextTable& table = made.table;
  for (const SuiteCase& each : result.suite->cases) {
    if (each.grid != grid || each.point.empty()) continue;
    std::vector<std::string> labels;
    labels.reserve(each.point.size());
    for (const auto& [name, value] : each.point)
      labels.push_back(fmt::format("{}={}", name, value));
    const std::string across = std::move(labels.back());
    labels.pop_back();
    const std::string down = join(labels, " ");
    const auto column =
        std::find(table.columns.begin() + 1, table.columns.end(), across) - table.columns.begin();
    if (column == std::ssize(table.columns)) table.columns.push_back(across);
    auto row = std::ranges::find(table.rows, down, [](const auto& cells) { return cells[0]; });
    if (row == table.rows.end()) row = table.rows.insert(row, {down});
    row->resize(table.columns.size());
    (*row)[column] = grid_cell(result, each);
  }
  for (std::vector<std::string>& row : table.rows) row.resize(table.columns.size());
  table.figures = table.columns.size() - 1;
  return made;
}

}  // namespace

std::string gate_text(const Result& result) {
  using enum BenchmarkCheck::Status;
  if (!result.gate) return {};
  const std::vector<BenchmarkCheck> checks = checks_of(result);
  const std::string limit = fmt::format("{:g}%", 100 * result.gate->limit);
  std::string text = result.gate->passed ? "The gate passed." : "The gate failed.";
  for (const auto& [status, label] :
       {std::pair{slower, "Slower by more than " + limit},
        {failed, "Failed"},
        {undecided, fmt::format("Undecided, so a slow-down of over {} is not ruled out", limit)}}) {
    std::vector<std::string> names;
    for (const BenchmarkCheck& check : checks) {
      if (check.status == status) names.push_back(check.name);
    }
    if (const std::size_t most = status == undecided ? 3 : 10, count = names.size(); count > most) {
      names.resize(most);
      names.push_back(fmt::format("and {} more", count - most));
    }
    if (!names.empty()) text += fmt::format(" {}: {}.", label, join(names, ", "));
  }
  if (const auto count = std::ranges::count(checks, passed, &BenchmarkCheck::status); count > 0)
    text += fmt::format(" Within {}: {} of {}.", limit, count, checks.size());
  if (const auto count = std::ranges::count_if(
          result.unpaired, [](const Unpaired& left) { return left.failure.empty(); });
      count > 0)
    text += fmt::format(" New or removed, and so not compared: {}.", count);
  return text;
}

std::string git_text(const GitState& git) {
  return git.commit.substr(0, 10) + (git.dirty ? " with uncommitted changes" : "");
}

std::vector<SuiteTable> suite_tables(const Result& result) {
  std::vector<SuiteTable> tables;
  if (!result.suite) return tables;
  if (result.suite->sides.empty()) tables.push_back(table_of_runs(result));
  std::vector<std::string> grids{""};
  for (const SuiteCase& each : result.suite->cases) {
    if (std::ranges::count(grids, each.grid) == 0)
      tables.push_back(table_of_grid(result, grids.emplace_back(each.grid)));
  }
  return tables;
}

}  // namespace stepbench
