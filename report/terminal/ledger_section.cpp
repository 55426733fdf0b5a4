#include <fmt/format.h>

#include <algorithm>

#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

std::string time_per_step(const Result& result, Ns total) {
  return format_duration(per_step(result, static_cast<double>(total)));
}

void tracing_field(Page& page, const Result& result) {
  std::vector<std::string> phrases;
  if (const auto& pass = result.traced_pass) {
    phrases.push_back(
        fmt::format("the ledger comes from {} extra, traced steps", format_count(pass->steps)));
    if (const auto& overhead = result.tracing_overhead) {
      // Under load, the result's median includes queueing, so it is not the untraced step's.
      phrases.push_back(
          fmt::format("median {} traced, {} untraced ({:+.1f}%)", format_duration(pass->median_ns),
                      format_duration(pass->median_ns / (1 + *overhead)), *overhead * 100));
    }
  } else if (result.tracing_overhead) {
    phrases.push_back(fmt::format("spans add {} to the step, by their count and calibrated cost",
                                  format_percent(*result.tracing_overhead)));
  }
  page.field("tracing", phrases);
}

}  // namespace

void ledger_section(Page& page, const Result& result) {
  if (result.steps.empty()) return;
  std::vector<std::vector<Cell>> rows{
      {{"ledger"},
       {"per step"},
       {"share"},
       {fmt::format("mean of {} step{}", format_count(std::ssize(result.steps)),
                    result.steps.size() == 1 ? "" : "s")}}};
  std::vector<std::string> unmeasured;
  std::vector<std::string> estimates;
  for (const Category row : ledger_rows) {
    const std::optional<Ns>& time = result.ledger_ns[row];
    if (!time) unmeasured.emplace_back(name_of(row));
    const auto estimate = std::ranges::find(result.estimates, row, &RowEstimate::row);
    const bool estimated = estimate != result.estimates.end() && estimate->high_ns > 0;
    if (!time || (*time == 0 && !estimated)) continue;
    if (estimated) {
      estimates.push_back(fmt::format("{} {} to {}, from {}", name_of(row),
                                      time_per_step(result, estimate->low_ns),
                                      time_per_step(result, estimate->high_ns), estimate->source));
    }
    const double share = share_of(result.ledger_ns, row);
    rows.push_back({{std::string{name_of(row)}},
                    {(estimated ? "~" : "") + time_per_step(result, *time)},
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
    page.field("device", {counted(device->kernels, "kernel", "kernels"),
                          counted(device->copies, "copy", "copies"),
                          counted(device->memsets, "memset", "memsets"),
                          time_per_step(result, result.overlap_ns.value_or(0)) +
                              " of host work in each step overlaps device work"});
  }
  tracing_field(page, result);
  std::vector<std::string> flaws;
  for (const auto& [name, count] : result.quality) {
    if (count != 0) flaws.push_back(fmt::format("{} {}", name, format_count(count)));
  }
  page.field("quality", flaws, Tone::warning);
}

void ops_section(Page& page, const Result& result) {
  constexpr std::size_t most_ops = 5;
  const auto wall_ns = static_cast<double>(total_ns(result.ledger_ns));
  std::vector<std::vector<Cell>> rows{
      {{"top ops"}, {"self/step"}, {"share"}, {"calls/step"}, {"row"}}};
  for (const Op& op : result.ops) {
    if (op.background || op.category == Category::group || wall_ns == 0) continue;
    // Skip a range that only waits for ops on other threads: the ledger gives its time to those
    // ops.
    const bool wraps = op.category == Category::wait || op.category == Category::framework;
    if (wraps && op.self_ns > result.ledger_ns[op.category].value_or(0) / 2 * 3) continue;
    if (rows.size() > most_ops) break;
    rows.push_back({{op.name},
                    {time_per_step(result, op.self_ns)},
                    {format_percent(static_cast<double>(op.self_ns) / wall_ns)},
                    {format_number(per_step(result, static_cast<double>(op.count)))},
                    {std::string{name_of(op.category)}, Tone::faint}});
  }
  if (rows.size() == 1) return;
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::figure, Column::extra},
             std::move(rows));
}

}  // namespace stepbench::terminal
