#include <fmt/format.h>

#include <cmath>

#include "stepbench/report/comparison_text.hpp"
#include "stepbench/report/device_text.hpp"
#include "stepbench/report/pair_table.hpp"
#include "stepbench/report/suite_text.hpp"
#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/report/terminal/text_table.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

void arms_table(Page& page, const Result& result) {
  std::vector<std::vector<Cell>> rows{{{"arm"}, {"median"}, {"mean"}, {"samples"}, {"throughput"}}};
  for (const Result& arm : result.arms) {
    if (arm.stats.n == 0) {
      rows.push_back({{arm.name}, {"-"}, {"-"}, {"0"}});
      continue;
    }
    const auto& rate = arm.throughput;
    rows.push_back(
        {{arm.name},
         {format_duration(arm.stats.median_ns)},
         {format_duration(arm.stats.mean_ns)},
         {format_count(arm.stats.n)},
         {rate ? fmt::format("{} {}/s", format_number(rate->per_second), rate->unit) : ""}});
  }
  if (!result.arms.front().throughput) rows.front().pop_back();
  page.table({Column::name, Column::figure, Column::figure, Column::figure, Column::extra},
             std::move(rows));
}

void changes_table(Page& page, const char* title, std::span<const Change> changes,
                   const std::string& first, const std::string& second) {
  if (changes.empty()) return;
  const bool fit = first.size() + second.size() <= 46;
  const bool sides = first.ends_with(old_side_suffix);
  std::vector<std::vector<Cell>> rows{{{title},
                                       {fit     ? first
                                        : sides ? "old"
                                                : "first"},
                                       {fit     ? second
                                        : sides ? "new"
                                                : "second"},
                                       {"change"}}};
  for (const Change& change : changes) {
    rows.push_back({{change.name},
                    {format_duration(change.before_ns)},
                    {format_duration(change.after_ns)},
                    {signed_duration(change.after_ns - change.before_ns)}});
  }
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::figure}, std::move(rows));
}

void changes_tables(Page& page, const Result& result, const Comparison& comparison) {
  const std::string& first = result.arms.at(comparison.first).name;
  const std::string& second = result.arms.at(comparison.second).name;
  for (const auto& [title, changes] : {std::pair{"layers that changed most", &comparison.layers},
                                       {"lines that changed most", &comparison.lines},
                                       {"input stages that changed most", &comparison.stages}}) {
    changes_table(
        page, title,
        std::span{*changes}.first(std::min<std::size_t>(changes->size(), page.detail() ? 20 : 3)),
        first, second);
  }
  changes_table(page, "ledger, per step", comparison.rows, first, second);
  changes_table(page, "ops that changed most",
                std::span{comparison.ops}.first(std::min<std::size_t>(comparison.ops.size(), 5)),
                first, second);
}

void pairs_overview(Page& page, const Result& result, const std::vector<PairRow>& pairs) {
  std::vector<std::vector<Cell>> rows{
      {{"benchmark"}, {"old"}, {"new"}, {"verdict"}, {"interval"}, {"ratio"}, {"by"}}};
  for (const PairRow& pair : pairs) {
    // The findings say more about the outputs.
    rows.push_back({{pair.name},
                    {pair.before},
                    {pair.after},
                    {pair.verdict.substr(0, pair.verdict.find(", but the outputs")),
                     pair.alarming ? Tone::warning : Tone::plain},
                    {pair.interval},
                    {pair.ratio},
                    {pair.statistic}});
  }
  page.table({Column::name, Column::figure, Column::figure, Column::figure,
              result.suite ? Column::figure : Column::extra, Column::extra, Column::extra},
             std::move(rows));
  page.gap();
  for (const PairRow& pair : pairs) {
    if (!pair.reason.empty()) page.paragraph(pair.name + ": " + pair.reason, Tone::warning);
  }
  page.paragraph(pair_table_caption(result), Tone::faint);
  for (std::size_t i = 0; i < result.comparisons.size(); ++i) {
    const Comparison& comparison = result.comparisons[i];
    if (!has_changes_to_show(result, comparison)) continue;
    page.gap();
    page.paragraph(pairs[i].name + ": " + pairs[i].verdict, Tone::strong);
    changes_tables(page, result, comparison);
  }
}

void verdict_fields(Page& page, const Result& result, const Comparison& comparison) {
  const std::string pace = pace_text(result);
  page.field("verdict",
             {fmt::format("{} against {}{}: {}", result.arms.at(comparison.second).name,
                          result.arms.at(comparison.first).name, pace.empty() ? "" : ", " + pace,
                          verdict_text(comparison))},
             comparison.verdict == "faster"   ? Tone::good
             : comparison.verdict == "slower" ? Tone::warning
                                              : Tone::strong);
  if (std::isnan(comparison.ratio)) return page.field("cause", {interval_text(comparison)});
  std::vector phrases{ratio_text(comparison.ratio), interval_text(comparison)};
  if (comparison.statistic != "mean")
    phrases.push_back("ratio of means " + ratio_text(comparison.mean_ratio));
  page.field("ratio", phrases);
  page.field("method", {design_text(comparison)}, Tone::faint);
}

}  // namespace

void comparison_section(Page& page, const Result& result) {
  if (result.gate) {
    page.gap();
    page.paragraph(gate_text(result), result.gate->passed ? Tone::good : Tone::warning);
  }
  if (const auto pairs = pair_table(result); !pairs.empty()) {
    page.gap();
    pairs_overview(page, result, pairs);
  }
  for (const auto& [caption, table] : suite_tables(result)) {
    page.gap();
    show_table(page, table);
    page.paragraph(caption, Tone::faint);
  }
  if (result.suite && !result.notes.empty()) {
    page.gap();
    page.field("notes", result.notes, Tone::faint);
  }
  if (result.comparisons.empty() || !pair_table(result).empty()) return;
  page.gap();
  arms_table(page, result);
  for (const Result& arm : result.arms) {
    for (const PeriodicCost& cost : arm.periodic_costs)
      page.paragraph(arm.name + ": " + describe(cost), Tone::faint);
    if (!arm.input || !arm.input->cache_fill) continue;
    page.paragraph(arm.name + ": cache " + describe(*arm.input->cache_fill), Tone::faint);
  }
  for (const Comparison& comparison : result.comparisons) {
    page.gap();
    verdict_fields(page, result, comparison);
    page.field("device time", device_phrases(result, comparison), Tone::strong);
    changes_tables(page, result, comparison);
  }
}

}  // namespace stepbench::terminal
