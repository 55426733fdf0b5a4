#include <fmt/format.h>

#include "stepbench/report/comparison_text.hpp"
#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

void arms_table(Page& page, const Result& result) {
  std::vector<std::vector<Cell>> rows{{{"arm"}, {"median"}, {"mean"}, {"samples"}, {"throughput"}}};
  for (const Result& arm : result.arms) {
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
  std::vector<std::vector<Cell>> rows{
      {{title}, {fit ? first : "first"}, {fit ? second : "second"}, {"change"}}};
  for (const Change& change : changes) {
    rows.push_back({{change.name},
                    {format_duration(change.before_ns)},
                    {format_duration(change.after_ns)},
                    {signed_duration(change.after_ns - change.before_ns)}});
  }
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::figure}, std::move(rows));
}

}  // namespace

void comparison_section(Page& page, const Result& result) {
  if (result.comparisons.empty()) return;
  page.gap();
  arms_table(page, result);
  for (const Result& arm : result.arms) {
    if (!arm.input || !arm.input->cache_fill) continue;
    page.paragraph(arm.name + ": cache " + describe(*arm.input->cache_fill), Tone::faint);
  }
  for (const Comparison& comparison : result.comparisons) {
    const std::string& first = result.arms.at(comparison.first).name;
    const std::string& second = result.arms.at(comparison.second).name;
    page.gap();
    page.field("verdict",
               {fmt::format("{} against {}: {}", second, first, verdict_text(comparison))},
               comparison.verdict == "faster"   ? Tone::good
               : comparison.verdict == "slower" ? Tone::warning
                                                : Tone::strong);
    page.field("ratio", {fmt::format("{:.3f}", comparison.ratio), interval_text(comparison),
                         fmt::format("ratio of means {:.3f}", comparison.mean_ratio)});
    page.field("method", {design_text(comparison)}, Tone::faint);
    changes_table(page, "ledger, per step", comparison.rows, first, second);
    changes_table(page, "ops that changed most",
                  std::span{comparison.ops}.first(std::min<std::size_t>(comparison.ops.size(), 5)),
                  first, second);
  }
}

}  // namespace stepbench::terminal
