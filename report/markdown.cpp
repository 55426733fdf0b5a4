#include "stepbench/report/markdown.hpp"

#include <fmt/format.h>

#include <ostream>

#include "stepbench/report/attribution_text.hpp"
#include "stepbench/report/breakdown_text.hpp"
#include "stepbench/report/comparison_text.hpp"
#include "stepbench/report/device_text.hpp"
#include "stepbench/report/op_tables.hpp"
#include "stepbench/report/pair_table.hpp"
#include "stepbench/report/prediction_text.hpp"
#include "stepbench/report/suite_text.hpp"
#include "stepbench/result/failure.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    if (letter == '<' || letter == '>' || letter == '&' || letter == '@') {
      safe += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : letter == '&' ? "&amp;" : "&#64;";
      continue;
    }
    if (std::string_view{"\\`*_[]|~$#"}.find(letter) != std::string_view::npos) safe += '\\';
    safe += letter;
  }
  return safe;
}

void row(std::ostream& out, const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) out << "| " << escaped(cell) << ' ';
  out << "|\n";
}

void heading(std::ostream& out, const std::vector<std::string>& cells) {
  out << '\n';
  row(out, cells);
  for (std::size_t i = 0; i < cells.size(); ++i) out << "|---";
  out << "|\n";
}

void write_pairs(const Result& result, const std::vector<PairRow>& pairs, std::ostream& out) {
  heading(out, {"Benchmark", "Old", "New", "By", "Ratio", "Interval", "Verdict"});
  for (const PairRow& pair : pairs) {
    row(out, {pair.name, pair.before, pair.after, pair.statistic, pair.ratio, pair.interval,
              pair.reason.empty() ? pair.verdict : pair.verdict + "; " + pair.reason});
  }
  out << '\n' << escaped(pair_table_caption(result)) << '\n';
}

void write_arm_pairs(const Result& result, std::ostream& out) {
  heading(out, {"First", "Time", "Second", "Time", "By", "Ratio", "Interval", "Ratio of means",
                "Verdict"});
  for (const Comparison& comparison : result.comparisons) {
    const Result& first = result.arms.at(comparison.first);
    const Result& second = result.arms.at(comparison.second);
    row(out, {first.name, time_text(first, comparison), second.name, time_text(second, comparison),
              comparison.statistic, ratio_text(comparison.ratio), interval_text(comparison),
              ratio_text(comparison.mean_ratio), verdict_text(comparison)});
  }
  out << "\nFrom " << escaped(design_text(result.comparisons.front())) << ".\n";
  for (const Comparison& comparison : result.comparisons) {
    const std::vector<std::string> phrases = device_phrases(result, comparison);
    if (phrases.empty()) continue;
    out << "\n**Device time of " << escaped(result.arms.at(comparison.second).name) << ":** "
        << escaped(join(phrases, "; ")) << '\n';
  }
}

void write_comparisons(const Result& result, std::ostream& out) {
  const std::vector<PairRow> pairs = pair_table(result);
  if (pairs.empty()) {
    write_arm_pairs(result, out);
  } else {
    write_pairs(result, pairs, out);
  }
  for (const Comparison& comparison : result.comparisons) {
    if (comparison.rows.empty() || (!pairs.empty() && !has_changes_to_show(result, comparison)))
      continue;
    heading(out, {"Per step", result.arms.at(comparison.first).name,
                  result.arms.at(comparison.second).name, "Change"});
    const auto write = [&](const Change& change, const char* prefix) {
      row(out,
          {prefix + change.name, format_duration(change.before_ns),
           format_duration(change.after_ns), signed_duration(change.after_ns - change.before_ns)});
    };
    for (const auto& [prefix, changes] : {std::pair{"layer ", &comparison.layers},
                                          {"line ", &comparison.lines},
                                          {"stage ", &comparison.stages},
                                          {"op ", &comparison.ops}}) {
      for (std::size_t i = 0; i < std::min<std::size_t>(changes->size(), 5); ++i)
        write((*changes)[i], prefix);
    }
    for (const Change& change : comparison.rows) write(change, "");
  }
}

void write_run(const Result& result, std::ostream& out) {
  const stats::Summary& stats = result.stats;
  const auto time = [](const std::optional<double>& ns) {
    return ns ? format_duration(*ns) : "too few samples";
  };
  const auto& ci = stats.median_ci_ns;
  std::string interval = drifts(result) ? "none: the step time drifts" : time({});
  if (ci) interval = time(ci->low) + " to " + time(ci->high);
  heading(out, {"Median",
                stats.ci_scope == "run" ? "95% interval, this run only"
                                        : "95% interval, across processes",
                "Mean", "p90", "p99", "Samples"});
  row(out, {time(stats.median_ns), interval, time(stats.mean_ns), time(stats.p90_ns),
            time(stats.p99_ns), format_count(stats.n)});
}

void write_ledger(const Result& result, std::ostream& out) {
  heading(out, {"Ledger", "Per step", "Share"});
  for (const Category category : ledger_rows) {
    if (!shows_row(result, category)) continue;
    row(out, {std::string{name_of(category)}, format_duration(row_per_step_ns(result, category)),
              format_percent(row_per_step_ns(result, category) / total_ns(result.breakdown_ns))});
  }
  if (result.breakdown_basis.kind != "measured")
    out << "\nBasis: " << escaped(join(basis_phrases(result), "; ")) << ".\n";
  if (result.breakdown_basis.uncertain)
    out << "\nNote that " << escaped(doubt_text(result)) << ".\n";
  if (path_has_detail(result))
    out << "\nCritical path: " << join(path_phrases(result), "; ") << ".\n";
  if (const auto& between = result.between_steps; between && between->share >= 0.01) {
    out << "\nBetween the steps: " << format_duration(between->per_step_ns()) << " a step, "
        << format_percent(between->share) << " of the loop's time.\n";
  }
}

void write_attribution(const Result& result, std::ostream& out) {
  if (const TextTable costs = costs_table(result, 3); !costs.rows.empty()) {
    heading(out, {"Costs most", "Per step", "Share", "Where"});
    for (const auto& cells : costs.rows) row(out, cells);
  }
  for (const auto& fields : {timing_fields(result), attribution_fields(result)}) {
    for (const TextField& field : fields)
      out << "\n**" << field.label << ":** " << escaped(join(field.phrases, "; ")) << '\n';
  }
}

void write_predictions(const Result& result, std::ostream& out) {
  if (result.what_if.empty()) return;
  heading(out, {"What if", "Step", "Range", "Predicted", "Then limited by"});
  for (const Prediction& made : result.what_if)
    row(out, {made.change, format_duration(made.step_ns), range_text(made), speedup_text(made),
              made.limit});
  out << "\nWithout a change: " << join(baseline_phrases(result), "; ") << ".\n";
}

void write_analyses(const Collected& collected, std::ostream& out) {
  for (const OpTable& table : op_tables(collected, {.ops = 5, .parts = 3})) {
    out << "\n**" << table.title << "**\n";
    if (!table.rows.empty()) heading(out, table.columns);
    for (std::vector<std::string> cells : table.rows) {
      if (cells.front().starts_with("  ")) cells.front().replace(0, 1, "↳");
      row(out, cells);
    }
    for (const std::string& note : table.notes) out << '\n' << escaped(note) << '\n';
  }
}

}  // namespace

void write_markdown(const Result& result, std::ostream& out) {
  out << "**" << escaped(result.name) << "**";
  if (const std::string pace = pace_text(result); !pace.empty()) out << ' ' << pace;
  if (!result.notes.empty() && !result.suite)
    out << " (" << escaped(join(result.notes, "; ")) << ')';
  out << '\n';
  if (const std::string failure = failure_of(result); !failure.empty())
    out << "\n**Error:** this run is incomplete: " << escaped(failure) << '\n';
  if (result.gate) out << "\n**" << escaped(gate_text(result)) << "**\n";
  if (!result.comparisons.empty() || !result.unpaired.empty()) write_comparisons(result, out);
  for (const auto& [caption, table] : suite_tables(result)) {
    heading(out, table.columns);
    for (const auto& cells : table.rows) row(out, cells);
    out << "\n*" << escaped(caption) << "*\n";
  }
  if (result.stats.n > 0) write_run(result, out);
  write_attribution(result, out);
  write_predictions(result, out);
  if (!result.steps.empty()) write_ledger(result, out);
  if (result.collected) write_analyses(*result.collected, out);
  if (!result.notes.empty() && result.suite)
    out << "\nNotes: " << escaped(join(result.notes, "; ")) << '\n';
  if (!result.findings.empty()) out << '\n';
  for (const Finding& finding : result.findings) {
    out << "- " << escaped(finding.message) << ' ' << escaped(finding.remedy);
    out << (finding.prediction ? ' ' + escaped(gain_text(finding)) : "") << '\n';
  }
}

}  // namespace stepbench
