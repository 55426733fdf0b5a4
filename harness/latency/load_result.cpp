#include "stepbench/harness/latency/load_result.hpp"

#include <algorithm>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/tail.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

std::vector<double> between(const std::vector<Query>& queries, Ns Query::* from, Ns Query::* to) {
  std::vector<double> times;
  times.reserve(queries.size());
  for (const Query& query : queries) times.push_back(static_cast<double>(query.*to - query.*from));
  return times;
}

void add_server_figures(const LoadRecord& record, double rate, Latency& latency) {
  const std::vector<Query>& queries = record.queries;
  latency.rate = rate;
  latency.unserved = record.unserved;
  latency.queueing = stats::summarize(between(queries, &Query::arrival_ns, &Query::ready_ns));
  latency.lateness = stats::summarize(between(queries, &Query::ready_ns, &Query::start_ns));
  latency.service = stats::summarize(between(queries, &Query::start_ns, &Query::end_ns));
  // Lateness costs capacity only where a query was waiting; otherwise it is an idle worker's sleep.
  double busy_ns = 0;
  for (const Query& query : queries) {
    const bool waited = query.ready_ns > query.arrival_ns;
    busy_ns += static_cast<double>(query.end_ns - (waited ? query.ready_ns : query.start_ns));
  }
  const auto count = static_cast<double>(std::max<std::size_t>(queries.size(), 1));
  latency.utilisation = rate * busy_ns / count / 1e9 / static_cast<double>(latency.concurrency);
  latency.overloaded = record.unserved > 0 || *latency.utilisation >= 1;
}

}  // namespace

void take_load(LoadRecord record, const Load& load, const Workload& workload, Result& result) {
  if (record.error || interrupted()) mark_incomplete(result, record.error);
  Latency& latency = *result.latency;
  result.samples_ns =
      between(record.queries, load.rate ? &Query::arrival_ns : &Query::start_ns, &Query::end_ns);
  result.stats = stats::summarize(result.samples_ns);
  if (result.complete)
    result.stop_reason = result.stats.n == load.most_queries ? "iters" : "duration";
  latency.queries_per_second = static_cast<double>(result.stats.n) * 1e9 /
                               static_cast<double>(std::max<Ns>(record.elapsed_ns, 1));
  const WorkloadTraits traits = workload.traits();
  result.throughput = {latency.queries_per_second * traits.items_per_step, traits.items};
  if (load.rate) add_server_figures(record, *load.rate, latency);

  latency.tail = explain_tail(TraceIndex{record.trace}, Phase::measured,
                              load.rate ? record.queries : std::span<const Query>{});
  if (result.traced_pass || !result.trace) return;
  record.trace.quality["steps_without_ledger"] = result.stats.n - std::ssize(record.trace.steps);
  account(TraceIndex{record.trace}, record.trace.steps, result);
  result.trace = std::make_shared<const Trace>(std::move(record.trace));
}

std::optional<double> percentile_of(const std::vector<double>& samples_ns, double percent) {
  if (std::ssize(samples_ns) < stats::samples_needed(percent)) return std::nullopt;
  return stats::quantile(samples_ns, percent / 100);
}

Slo judge_slo(Slo slo, const Result& result) {
  slo.measured_ns = percentile_of(result.samples_ns, slo.percent);
  slo.met = slo.measured_ns && *slo.measured_ns <= slo.limit_ns && !result.latency->overloaded;
  return slo;
}

}  // namespace stepbench
