#include "stepbench/ledger/figures/judge.hpp"

#include <algorithm>
#include <cmath>

#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

std::string verdict_of(const std::optional<stats::Interval>& ratio, double negligible) {
  constexpr double same_within = 0.01;
  if (!ratio) return "inconclusive";
  if (ratio->low > 1 + negligible) return "slower";
  if (ratio->high < 1 - negligible) return "faster";
  return ratio->low >= 1 - same_within && ratio->high <= 1 + same_within ? "same" : "inconclusive";
}

std::vector<Change> largest_first(const std::map<std::string, Change>& changes, std::size_t most) {
  std::vector<Change> list;
  for (const auto& [name, change] : changes) {
    if (change.before_ns != 0 || change.after_ns != 0)
      list.push_back({name, change.before_ns, change.after_ns});
  }
  std::ranges::stable_sort(list, std::greater{}, [](const Change& change) {
    return std::abs(change.after_ns - change.before_ns);
  });
  list.resize(std::min(list.size(), most));
  return list;
}

// The arms' traced passes run one after the other, and tracing slows each by a different amount.
// Set side by side as they are, they can show the slower arm as the faster.
double traced_to_measured(const Result& arm) {
  if (!arm.traced_pass || ledger_step_ns(arm) <= 0) return 1;
  const bool has_queueing = arm.latency && arm.latency->service;
  return (has_queueing ? *arm.latency->service : arm.stats).mean_ns / ledger_step_ns(arm);
}

void attribute(const Result& first, const Result& second, Comparison& comparison, Result& result) {
  if (first.steps.empty() || second.steps.empty()) return;
  if (first.traced_pass.has_value() != second.traced_pass.has_value()) {
    const Result& untraced = first.traced_pass ? second : first;
    // What the other arm's tracers see would look like a change.
    if (share_of(untraced.ledger_ns, Category::unattributed) >= 0.1) {
      return note_once(untraced.name + " had no traced pass, so rows and ops are not compared",
                       result);
    }
  }
  if (first.traced_pass || second.traced_pass) {
    note_once("rows and ops are their shares of a traced pass, times the measured mean step",
              result);
  }
  std::map<std::string, Change> rows;
  std::map<std::string, Change> ops;
  const auto add = [&](const Result& arm, double Change::* side) {
    const double scale = traced_to_measured(arm);
    for (const Category row : ledger_rows)
      rows[std::string{name_of(row)}].*side = scale * row_per_step_ns(arm, row);
    for (const Op& op : arm.ops) {
      if (op.background || op.category == Category::group) continue;
      ops[op.name].*side += scale * per_step(arm, static_cast<double>(op.self_ns));
    }
  };
  add(first, &Change::before_ns);
  add(second, &Change::after_ns);
  comparison.rows = largest_first(rows, row_count);
  comparison.ops = largest_first(ops, 20);
}

}  // namespace

double confidence_for(std::size_t comparisons) {
  return 1 - 0.01 / static_cast<double>(comparisons);
}

void add_comparison(Comparison comparison, double negligible, Result& result) {
  const Result& first = result.arms.at(comparison.first);
  const Result& second = result.arms.at(comparison.second);
  comparison.mean_ratio = second.stats.mean_ns / first.stats.mean_ns;
  comparison.verdict = verdict_of(comparison.ratio_ci, negligible);
  attribute(first, second, comparison, result);
  for (const auto& [blind, other] : {std::pair{&first, &second}, {&second, &first}}) {
    std::vector<std::string> rows;
    for (const Category row : ledger_rows) {
      if (!blind->ledger_ns[row] && share_of(other->ledger_ns, row) >= 0.01)
        rows.emplace_back(name_of(row));
    }
    if (rows.empty() || comparison.rows.empty()) continue;
    result.notes.push_back(join(rows, ", ") + ": not measured in " + blind->name +
                           ", where any such time is in other rows");
  }
  result.comparisons.push_back(std::move(comparison));
}

bool slower_by_more_than(const Result& result, double share) {
  return std::ranges::any_of(result.comparisons, [&](const Comparison& comparison) {
    return comparison.verdict == "slower" && comparison.ratio_ci->low > 1 + share;
  });
}

void note_once(const std::string& note, Result& result) {
  if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(note);
}

}  // namespace stepbench
