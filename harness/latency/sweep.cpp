#include <algorithm>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/latency/measure_latency.hpp"
#include "stepbench/ledger/figures/latency_figures.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench {
namespace {

SweepPoint point_of(const std::string& name, const Result& result) {
  const std::optional<Slo>& slo = result.latency->slo;
  const std::vector<Slo> slos = all_slos(*result.latency);
  return {.name = name,
          .throughput = result.throughput ? result.throughput->per_second : 0,
          .median_ns = result.stats.median_ns,
          .tail_ns = percentile_of(result.samples_ns, slo ? slo->percent : 99),
          .meets_slo = slos.empty() ? std::nullopt : std::optional{all_met(slos)}};
}

// Meeting the SLO comes first. Of two that miss it, the one with less latency is better.
bool better(const SweepPoint& a, const SweepPoint& b) {
  if (a.meets_slo != b.meets_slo) return a.meets_slo == true;
  if (a.meets_slo == false)
    return a.tail_ns.value_or(a.median_ns) < b.tail_ns.value_or(b.median_ns);
  return a.throughput > b.throughput;
}

void mark_frontier(std::vector<SweepPoint>& points) {
  const bool by_tail = std::ranges::all_of(
      points, [](const SweepPoint& point) { return point.tail_ns.has_value(); });
  const auto latency = [&](const SweepPoint& point) {
    return by_tail ? *point.tail_ns : point.median_ns;
  };
  for (SweepPoint& point : points) {
    point.on_frontier = std::ranges::none_of(points, [&](const SweepPoint& other) {
      return other.throughput > point.throughput && latency(other) <= latency(point);
    });
  }
}

Result with_sweep(Result kept, std::vector<SweepPoint> points, std::size_t best) {
  points[best].best = true;
  mark_frontier(points);
  kept.latency->sweep = std::move(points);
  return kept;
}

}  // namespace

Result sweep_latency(LatencyOptions options, const std::vector<SweepSetting>& settings) {
  if (settings.empty()) throw InputError("a sweep needs at least one setting");
  if (options.scenario == "auto" && !options.rate && options.concurrency == 1)
    options.scenario = "single";
  options.default_duration = std::chrono::seconds{1};
  std::vector<SweepPoint> points;
  std::size_t best = 0;
  Result kept;
  Measurement whole = new_measurement("latency", options.run.name);
  const DefaultJournal journal{options.run.journal, options.run.name, options.run.clock};
  for (const SweepSetting& setting : settings) {
    if (options.run.journal != nullptr && !points.empty())
      options.run.journal->add_result(Entry::best, with_sweep(kept, points, best));
    options.run.parameters = setting.parameters;
    Result result = measure_latency(options, setting.make);
    if (!result.complete) {
      if (points.empty()) return result;
      inherit_incompleteness(result, whole);
      break;
    }
    points.push_back(point_of(setting.name, result));
    if (points.size() > 1 && !better(points.back(), points[best])) continue;
    best = points.size() - 1;
    kept = std::move(result);
  }
  whole.parts.emplace<Repeats>().runs.push_back(with_sweep(std::move(kept), points, best));
  return finish(std::move(whole));
}

}  // namespace stepbench
