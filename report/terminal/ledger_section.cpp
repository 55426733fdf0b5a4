#include <fmt/format.h>

#include <algorithm>

#include "stepbench/report/breakdown_text.hpp"
#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/trace/families.hpp"

namespace stepbench::terminal {

void ledger_section(Page& page, const Result& result) {
  if (!has_breakdown(result)) return;
  const double step_ns = total_ns(result.breakdown_ns);
  std::vector<std::vector<Cell>> rows{
      {{"ledger"}, {"per step"}, {"share"}, {breakdown_title(result)}}};
  std::vector<std::string> unmeasured;
  std::vector<std::string> estimates;
  for (const Category row : ledger_rows) {
    const std::optional<double>& time = result.breakdown_ns[row];
    if (!time) unmeasured.emplace_back(name_of(row));
    const auto estimate = std::ranges::find(result.estimates, row, &RowEstimate::row);
    const bool estimated = estimate != result.estimates.end() && estimate->high_ns > 0;
    if (!shows_row(result, row) && !(time && estimated)) continue;
    if (estimated) {
      estimates.push_back(fmt::format(
          "{} {} to {}, from {}", name_of(row),
          format_duration(as_measured_ns(result, row, estimate->low_ns)),
          format_duration(as_measured_ns(result, row, estimate->high_ns)), estimate->source));
    }
    const double share = step_ns > 0 ? *time / step_ns : 0;
    rows.push_back({{std::string{name_of(row)}},
                    {(estimated ? "~" : "") + format_duration(*time)},
                    {format_percent(share)},
                    {bar(share, std::clamp(page.field_width() - 22, 6, 40)), Tone::accent}});
  }
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::extra}, std::move(rows));
  page.field("~ estimated", estimates, Tone::faint);
  if (!unmeasured.empty()) page.paragraph("not measured: " + join(unmeasured, ", "), Tone::faint);

  if (const auto& device = result.device) {
    const auto counted = [](std::int64_t count, const char* one, const char* many) {
      return format_count(count) + " " + (count == 1 ? one : many);
    };
    page.field(
        "device",
        {counted(device->kernels, "kernel", "kernels"), counted(device->copies, "copy", "copies"),
         counted(device->memsets, "memset", "memsets"),
         format_duration(per_step(result, static_cast<double>(result.overlap_ns.value_or(0)))) +
             " of host work in each step overlaps device work"});
  }
  page.field("basis", basis_phrases(result));
  if (result.breakdown_basis.uncertain) page.paragraph(doubt_text(result), Tone::warning);
  std::vector<std::string> flaws;
  for (const auto& [name, count] : result.quality) {
    if (count != 0) flaws.push_back(fmt::format("{} {}", name, format_count(count)));
  }
  page.field("quality", flaws, Tone::warning);
}

void ops_section(Page& page, const Result& result) {
  const std::size_t most_ops = page.detail() ? 30 : 5;
  const double step_ns = total_ns(result.breakdown_ns);
  std::vector<std::vector<Cell>> rows{
      {{"top ops"}, {"self/step"}, {"share"}, {"calls/step"}, {"row"}}};
  for (const Op* op : ops_by_step_time(result)) {
    if (op->background || op->category == Category::group || step_ns == 0) continue;
    // Skip a range that only waits for ops on other threads: the ledger gives its time to those
    // ops.
    const bool wraps = op->category == Category::wait || op->category == Category::framework;
    if (wraps && op->step_ns > 1.5 * row_per_step_ns(result, op->category)) continue;
    if (rows.size() > most_ops) break;
    rows.push_back(
        {{op->category == Category::device_ops || op->category == Category::collective
              ? short_kernel_name(op->name)
              : op->name},
         {format_duration(op->step_ns)},
         {format_percent(op->step_ns / step_ns)},
         {op->count == 0 ? "" : format_number(per_step(result, static_cast<double>(op->count)))},
         {std::string{name_of(op->category)}, Tone::faint}});
  }
  if (rows.size() == 1) return;
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::figure, Column::extra},
             std::move(rows));
}

void critical_path_section(Page& page, const Result& result) {
  constexpr std::size_t most_parts = 5;
  if (!result.critical_path) return;
  page.gap();
  page.field("critical path", path_phrases(result));
  if (!page.detail() || !path_has_detail(result)) return;
  std::vector<std::vector<Cell>> rows{{{"on that path"}, {"per step"}, {"share"}, {"where"}}};
  for (const PathPart& part : result.critical_path->parts) {
    if (rows.size() > most_parts) break;
    rows.push_back({{part.name.empty()        ? "(outside ops)"
                     : part.place == "device" ? short_kernel_name(part.name)
                                              : part.name},
                    {format_duration(part.step_ns)},
                    {format_percent(part.step_ns / total_ns(result.breakdown_ns))},
                    {place_text(part), Tone::faint}});
  }
  page.table({Column::name, Column::figure, Column::figure, Column::extra}, std::move(rows));
}

}  // namespace stepbench::terminal
