#include "stepbench/ledger/figures/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "stepbench/result/step_shares.hpp"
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

// It leaves out what is so small a part of the step that it may be an error of rounding.
std::vector<Change> largest_first(const std::map<std::string, Change>& changes, std::size_t most,
                                  double step_ns) {
  std::vector<Change> list;
  for (const auto& [name, change] : changes) {
    if (std::max(change.before_ns, change.after_ns) > 1e-5 * step_ns)
      list.push_back({name, change.before_ns, change.after_ns});
  }
  std::ranges::stable_sort(list, std::greater{}, [](const Change& change) {
    return std::abs(change.after_ns - change.before_ns);
  });
  list.resize(std::min(list.size(), most));
  return list;
}

// An edit moves the lines below it, and two checkouts have different folders. Lines are then
// compared by their functions. The sign is that a line of one arm is not in the other, either way.
bool share_their_lines(const Result& first, const Result& second) {
  const auto all_in = [](const Result& arm, const Result& other) {
    return std::ranges::all_of(arm.lines, [&](const SourceLine& line) {
      return line.ns < 0.05 * work_step_ns(arm) ||
             std::ranges::any_of(
                 other.lines,
                 [&](const SourceLine& same) {
                   return same.line == line.line && same.file == line.file;
                 });
    });
  };
  return all_in(first, second) || all_in(second, first);
}

std::string line_name(const SourceLine& line, bool with_number) {
  if (with_number) return place_of(line);
  return fmt::format("{} in {}", line.function, line.file.substr(line.file.rfind('/') + 1));
}

void attribute(const Result& first, const Result& second, Comparison& comparison, Result& result) {
  if (first.steps.empty() || second.steps.empty()) return;
  if (first.traced_pass.has_value() != second.traced_pass.has_value()) {
    const Result& untraced = first.traced_pass ? second : first;
    // What the other arm's tracers see would look like a change.
    if (row_share(untraced, Category::unattributed) >= 0.1) {
      return note_once(untraced.name + " had no traced pass, so rows and ops are not compared",
                       result);
    }
  }
  for (const Result* arm : {&first, &second}) {
    if (!arm->breakdown_basis.uncertain) continue;
    note_once(fmt::format("the rows and ops of {} are uncertain: {}", arm->name,
                          arm->breakdown_basis.reason),
              result);
  }
  std::map<std::string, Change> rows;
  std::map<std::string, Change> ops;
  std::map<std::string, Change> layers;
  std::map<std::string, Change> lines;
  std::map<std::string, Change> stages;
  const bool same_lines = share_their_lines(first, second);
  const auto add = [&](const Result& arm, double Change::* side) {
    for (const Category row : ledger_rows)
      rows[std::string{name_of(row)}].*side = without_queueing_ns(arm, row);
    for (const Op& op : arm.ops) {
      if (op.background || op.category == Category::group) continue;
      ops[op.name].*side += op.step_ns;
    }
    for (const Layer& layer : arm.layers)
      layers[layer.path.empty() ? "the model" : layer.path].*side += layer.self_ns;
    for (const SourceLine& line : arm.lines) lines[line_name(line, same_lines)].*side += line.ns;
    if (!arm.input) return;
    const bool cached = arm.input->cache_fill && arm.input->cache_fill->fits;
    for (const InputStage& stage : arm.input->stages) {
      stages[stage.name + (stage.background ? " (background)" : "")].*side +=
          cached && stage.cacheable ? 0 : stage.step_ns;
    }
  };
  add(first, &Change::before_ns);
  add(second, &Change::after_ns);
  comparison.rows = largest_first(rows, row_count, first.stats.mean_ns);
  comparison.ops = largest_first(ops, 20, first.stats.mean_ns);
  // What only one arm could see would look like a change.
  if (!first.layers.empty() && !second.layers.empty())
    comparison.layers = largest_first(layers, 20, first.stats.mean_ns);
  if (!first.lines.empty() && !second.lines.empty())
    comparison.lines = largest_first(lines, 20, first.stats.mean_ns);
  if (first.input && second.input)
    comparison.stages = largest_first(stages, 20, first.stats.mean_ns);
}

// A step that uses no device has the same time at either pace.
std::string unlike_paces(const Result& first, const Result& second) {
  const std::string before = pacing_of(first);
  const std::string after = pacing_of(second);
  if (before == after || before.empty() || after.empty()) return {};
  return fmt::format("{} pace cannot be compared with {} pace; {}", after, before,
                     unlike_paces_advice);
}

}  // namespace

double confidence_for(std::size_t comparisons) {
  return 1 - 0.01 / static_cast<double>(comparisons);
}

void add_comparison(Comparison comparison, double negligible, Result& result) {
  const Result& first = result.arms.at(comparison.first);
  const Result& second = result.arms.at(comparison.second);
  comparison.mean_ratio = second.stats.mean_ns / first.stats.mean_ns;
  if (auto& device = comparison.device; device && comparison.outputs != "nan")
    device->verdict = verdict_of(device->ratio_ci, negligible);
  if (const std::string obstacle = unlike_paces(first, second); !obstacle.empty()) {
    comparison.obstacle = obstacle;
    comparison.ratio = comparison.mean_ratio = std::numeric_limits<double>::quiet_NaN();
    comparison.ratio_ci.reset();
    comparison.verdict = "inconclusive";
    result.comparisons.push_back(std::move(comparison));
    return;
  }
  comparison.verdict = verdict_of(comparison.ratio_ci, negligible);
  attribute(first, second, comparison, result);
  for (const auto& [blind, other] : {std::pair{&first, &second}, {&second, &first}}) {
    std::vector<std::string> rows;
    for (const Category row : ledger_rows) {
      if (!blind->breakdown_ns[row] && row_share(*other, row) >= 0.01)
        rows.emplace_back(name_of(row));
    }
    if (rows.empty() || comparison.rows.empty()) continue;
    result.notes.push_back(join(rows, ", ") + ": not measured in " + blind->name +
                           ", where any such time is in other rows");
  }
  result.comparisons.push_back(std::move(comparison));
}

void note_once(const std::string& note, Result& result) {
  if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(note);
}

}  // namespace stepbench
