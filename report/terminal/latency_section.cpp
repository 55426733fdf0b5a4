#include <fmt/format.h>

#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

std::string time_or_dash(const std::optional<double>& ns) {
  return ns ? format_duration(*ns) : "-";
}

void scenario_fields(Page& page, const Result& result) {
  const Latency& latency = *result.latency;
  std::vector<std::string> phrases{latency.scenario};
  if (latency.scenario != "single")
    phrases.push_back(
        fmt::format("{} worker{}", latency.concurrency, latency.concurrency == 1 ? "" : "s"));
  if (latency.rate) phrases.push_back(format_number(*latency.rate) + " queries/s offered");
  phrases.push_back(format_number(latency.queries_per_second) + " queries/s served");
  if (latency.unserved > 0)
    phrases.push_back(format_count(latency.unserved) + " still waiting at the end");
  if (latency.utilisation) phrases.push_back(format_percent(*latency.utilisation) + " load");
  if (result.set_up_ns)
    phrases.push_back("load time " + format_duration(static_cast<double>(*result.set_up_ns)));
  page.field("scenario", phrases);

  for (const Slo& slo : all_slos(latency)) {
    phrases = {fmt::format("p{:g}{} within {}: {}", slo.percent,
                           slo.metric == "latency" ? "" : " of " + slo.metric,
                           format_duration(slo.limit_ns),
                           slo.met           ? "met"
                           : result.complete ? "MISSED"
                                             : "not judged, as the run is incomplete")};
    if (slo.measured_ns) phrases.push_back("measured " + format_duration(*slo.measured_ns));
    if (slo.highest_rate)
      phrases.push_back("highest rate " + format_number(*slo.highest_rate) + " queries/s");
    page.field("SLO", phrases, slo.met ? Tone::good : Tone::warning);
  }
  phrases.clear();
  for (const RateTrial& trial : latency.trials) {
    const char* outcome = trial.confirmation ? (trial.met ? " confirmed" : " not confirmed")
                                             : (trial.met ? " met" : " missed");
    phrases.push_back(format_number(trial.rate) + outcome);
  }
  page.field("rates tried", phrases, Tone::faint);
}

void percentile_table(Page& page, const Result& result) {
  const Latency& latency = *result.latency;
  std::vector<std::vector<Cell>> rows{{{"percentile"}, {"latency"}, {"95% bounds"}}};
  if (latency.service)
    rows[0].insert(rows[0].end(), {{"queueing"}, {"service"}, {"generator lateness"}});
  for (std::size_t i = 0; i < result.stats.percentiles.size(); ++i) {
    const stats::Percentile& percentile = result.stats.percentiles[i];
    const auto& bounds = percentile.bounds_ns;
    rows.push_back({{fmt::format("p{:g}", percentile.percent)},
                    {time_or_dash(percentile.value_ns)},
                    {bounds ? format_duration(bounds->low) + " to " + format_duration(bounds->high)
                            : "needs " + format_count(percentile.samples_needed) + " queries"}});
    for (const auto* part : {&latency.queueing, &latency.service, &latency.lateness}) {
      if (*part && i < (*part)->percentiles.size())
        rows.back().push_back({time_or_dash((*part)->percentiles[i].value_ns)});
    }
  }
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::figure, Column::figure,
              Column::figure},
             std::move(rows));
}

void tail_field(Page& page, const char* label, const std::optional<Tail>& tail) {
  if (!tail) return;
  std::vector<std::string> phrases{
      fmt::format("the slowest {} take {}, against {}", format_count(tail->queries),
                  format_duration(tail->slow_ns), format_duration(tail->typical_ns))};
  for (const TailCause& cause : tail->causes) {
    const double more = cause.slow - cause.typical;
    phrases.push_back(
        fmt::format("{} +{}", cause.name,
                    cause.kind == "page_faults" ? format_number(more) : format_duration(more)));
  }
  page.field(label, phrases);
}

void sweep_table(Page& page, const Result& result) {
  const Latency& latency = *result.latency;
  if (latency.sweep.empty()) return;
  std::vector<std::vector<Cell>> rows{
      {{"sweep"},
       {(result.throughput ? result.throughput->unit : "") + "/s"},
       {"median"},
       {fmt::format("p{:g}", latency.slo ? latency.slo->percent : 99)}}};
  for (const SweepPoint& point : latency.sweep) {
    std::string remark = point.on_frontier ? "frontier" : "";
    if (point.meets_slo == false) remark += remark.empty() ? "misses the SLO" : ", misses the SLO";
    rows.push_back({{point.name, point.best ? Tone::good : Tone::plain},
                    {format_number(point.throughput)},
                    {format_duration(point.median_ns)},
                    {time_or_dash(point.tail_ns)},
                    {remark}});
  }
  page.gap();
  page.table({Column::name, Column::figure, Column::figure, Column::figure, Column::extra},
             std::move(rows));
  for (const SweepPoint& point : latency.sweep) {
    if (!point.best) continue;
    page.field("best", {point.name,
                        !point.meets_slo   ? "the most throughput"
                        : *point.meets_slo ? "the most throughput within the SLO"
                                           : "none meets the SLO; this one comes closest",
                        "the rest of this report describes that setting"});
  }
}

}  // namespace

void latency_section(Page& page, const Result& result) {
  if (!result.latency || result.stats.n == 0) return;
  page.gap();
  scenario_fields(page, result);
  percentile_table(page, result);
  tail_field(page, "tail", result.latency->tail);
  tail_field(page, "traced tail", result.latency->traced_tail);
  sweep_table(page, result);
}

}  // namespace stepbench::terminal
