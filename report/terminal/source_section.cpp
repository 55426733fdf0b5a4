#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "stepbench/report/terminal/analysis_sections.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

std::string time(Ns ns) { return format_duration(static_cast<double>(ns)); }

std::string steps_phrase(const Result& result) {
  const std::string& from = result.source->steps_from;
  if (from == "whole_trace") return "no step marks";
  return fmt::format("{} step{} {}", format_count(std::ssize(result.steps)),
                     result.steps.size() == 1 ? "" : "s",
                     from == "named"          ? "chosen with --step"
                     : from == "device_marks" ? "marked on the devices only"
                                              : "marked");
}

}  // namespace

void source_section(Page& page, const Result& result) {
  if (!result.source) return;
  const Imported& source = *result.source;
  page.gap();
  if (result.kind == "record") return page.field("recorded", {source.path, steps_phrase(result)});
  page.field("trace", {source.format, format_bytes(static_cast<double>(source.bytes)),
                       steps_phrase(result)});
  const char* label = "repaired";
  for (const Repair& repair : source.repairs) {
    const std::string line = repair.line ? fmt::format("line {}, ", *repair.line) : "";
    page.field(std::exchange(label, ""),
               {fmt::format("{}byte {}: {}", line, repair.byte, repair.message)}, Tone::warning);
  }
  label = "warning";
  for (const std::string& warning : source.warnings)
    page.field(std::exchange(label, ""), {warning}, Tone::warning);
  label = "unknown";
  for (const UnknownEvents& events : source.unknown) {
    if (!page.detail() && &events - source.unknown.data() == 5) break;
    page.field(std::exchange(label, ""),
               {fmt::format("{} of the trace", format_percent(events.share)),
                fmt::format("{} events {}", format_count(events.count), place_of(events)),
                events.left_out ? "left out" : "read as host ops"},
               Tone::warning);
  }
  label = "classed";
  for (const Explanation& explanation : source.explained) {
    page.field(std::exchange(label, ""),
               {fmt::format("'{}' is {}", explanation.name, explanation.is),
                fmt::format("{} events", format_count(explanation.count))});
    for (const std::string& rule : explanation.rules) page.field("", {"  " + rule}, Tone::faint);
  }
}

void steps_section(Page& page, const Result& result) {
  if (!result.source || result.steps.size() < 2) return;
  const std::size_t most_steps = page.detail() ? 50 : 5;
  const Imported& source = *result.source;
  const bool device = result.device.has_value();
  const auto per_call = [&](Ns batch_ns) {
    return format_duration(static_cast<double>(batch_ns) /
                           static_cast<double>(result.calls_per_sample));
  };
  std::vector<std::vector<Cell>> rows{{{"step"},
                                       {result.calls_per_sample > 1 ? "wall per call" : "wall"},
                                       {device ? "device busy" : ""},
                                       {"largest row"}}};
  for (std::size_t i = 0; i < std::min(result.steps.size(), most_steps); ++i) {
    const StepLedger& step = result.steps[i];
    std::string name = i < source.step_names.size() ? source.step_names[i] : "step";
    if (const std::string index = std::to_string(step.index); !name.ends_with(index)) {
      name += " " + index;
    }
    const Category row = std::ranges::max(
        ledger_rows, {}, [&](Category other) { return step.ledger_ns[other].value_or(0); });
    rows.push_back(
        {{name},
         {per_call(step.wall_ns)},
         {device ? per_call(step.device_busy_ns.value_or(0)) : ""},
         {fmt::format("{} {}", name_of(row), format_percent(share_of(step.ledger_ns, row))),
          Tone::faint}});
  }
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::extra}, std::move(rows));
  if (result.steps.size() > most_steps) {
    page.paragraph(
        fmt::format("and {} more; --json and a run folder's steps.csv have them all",
                    format_count(static_cast<std::int64_t>(result.steps.size() - most_steps))),
        Tone::faint);
  }
  if (!result.estimates.empty()) {
    page.paragraph(
        "rows marked ~ are estimated for the whole run, so in single steps that time is "
        "unattributed",
        Tone::faint);
  }
  for (const LeftOutStep& step : source.left_out) {
    page.paragraph(fmt::format("{} is left out of the statistics: {}.", step.name, step.reason),
                   Tone::warning);
  }
}

void gaps_section(Page& page, const Result& result) {
  constexpr std::size_t most_gaps = 5;
  if (!page.detail() || !result.source || row_share(result, Category::unattributed) < 0.01) return;
  std::vector<std::vector<Cell>> rows{{{"largest gaps"}, {"step"}, {"length"}, {"inside"}}};
  for (const Gap& gap : result.gaps) {
    if (rows.size() > most_gaps) break;
    const std::string place =
        gap.kind == "outside_timeline"
            ? "outside the timeline (--wall)"
            : fmt::format("{} → {}",
                          shortened_to(gap.before.empty() ? "(step start)" : gap.before, 26),
                          shortened_to(gap.after.empty() ? "(step end)" : gap.after, 26));
    rows.push_back({{place},
                    {std::to_string(gap.step)},
                    {time(gap.duration_ns)},
                    {shortened_to(gap.within, 30), Tone::faint}});
  }
  if (rows.size() == 1) return;
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::extra}, std::move(rows));
}

}  // namespace stepbench::terminal
