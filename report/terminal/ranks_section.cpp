#include <fmt/format.h>

#include <map>

#include "stepbench/report/terminal/analysis_sections.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

void rank_table(Page& page, const Result& job) {
  struct Waiting {
    double total_ns = 0;
    double steps = 0;
  };
  std::map<std::optional<std::int64_t>, Waiting> waiting;
  for (const Straggler& step : job.stragglers) {
    for (const RankInStep& part : step.ranks) {
      waiting[part.rank].total_ns += static_cast<double>(part.waiting_ns);
      ++waiting[part.rank].steps;
    }
  }
  std::vector<std::vector<Cell>> rows{
      {{"trace"}, {"rank"}, {"median"}, {"collective"}, {"waiting"}, {"top finding"}}};
  for (const Result& rank : job.ranks) {
    const auto number = rank.source ? rank.source->rank : std::nullopt;
    const Waiting& wait = waiting[number];
    rows.push_back({{rank.name},
                    {number ? std::to_string(*number) : ""},
                    {format_duration(rank.stats.median_ns)},
                    {rank.breakdown_ns[Category::collective]
                         ? format_duration(row_per_step_ns(rank, Category::collective))
                         : ""},
                    {wait.steps > 0 ? format_duration(wait.total_ns / wait.steps) : ""},
                    {rank.findings.empty() ? "" : rank.findings.front().code, Tone::faint}});
  }
  using enum Column;
  page.table({name, figure, figure, figure, figure, extra}, std::move(rows));
}

void straggler_table(Page& page, const Result& job) {
  constexpr std::size_t most_steps = 50;
  std::vector<std::vector<Cell>> rows{{{"step"}, {"straggler"}, {"behind by"}, {"why"}}};
  for (const Straggler& step : job.stragglers) {
    if (rows.size() > most_steps) break;
    if (step.excess_ns == 0) {
      rows.push_back({{std::to_string(step.step)}, {"none"}, {""}, {""}});
      continue;
    }
    rows.push_back({{std::to_string(step.step)},
                    {fmt::format("rank {}", step.rank)},
                    {format_duration(static_cast<double>(step.excess_ns))},
                    {fmt::format("{} more {}", format_duration(static_cast<double>(step.cause_ns)),
                                 name_of(step.cause))}});
  }
  page.table({Column::name, Column::figure, Column::figure, Column::extra}, std::move(rows));
  if (job.stragglers.size() > most_steps) page.paragraph("and more, in result.json", Tone::faint);
}

}  // namespace

void ranks_section(Page& page, const Result& result) {
  if (result.ranks.empty()) return;
  page.gap();
  rank_table(page, result);
  if (result.stragglers.empty()) return;
  page.gap();
  straggler_table(page, result);
}

}  // namespace stepbench::terminal
