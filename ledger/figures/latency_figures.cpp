#include "stepbench/ledger/figures/latency_figures.hpp"

#include <algorithm>
#include <functional>

namespace stepbench {
namespace {

std::vector<double> between(const std::vector<Query>& queries, Ns Query::* from, Ns Query::* to) {
  std::vector<double> times;
  times.reserve(queries.size());
  for (const Query& query : queries) times.push_back(static_cast<double>(query.*to - query.*from));
  return times;
}

std::vector<double> latencies_of(const ServedLoad& load) {
  return between(load.queries, load.rate ? &Query::arrival_ns : &Query::start_ns, &Query::end_ns);
}

// A late start uses up capacity only if the query was waiting. Otherwise the worker was idle.
std::vector<double> busy_times_of(const ServedLoad& load) {
  std::vector<double> times;
  times.reserve(load.queries.size());
  for (const Query& query : load.queries) {
    const bool waited = query.ready_ns > query.arrival_ns;
    times.push_back(static_cast<double>(query.end_ns - (waited ? query.ready_ns : query.start_ns)));
  }
  return times;
}

// A pause holds up at most one query on each worker, and makes it far longer than the others.
// Returns how many such there are, after moving them to the front.
std::size_t move_paused_first(std::vector<double>& times_ns, std::int64_t workers) {
  const auto most = std::min<std::ptrdiff_t>(workers, std::ssize(times_ns) / 2);
  if (most == 0) return 0;
  std::ranges::partial_sort(times_ns, times_ns.begin() + most, std::greater{});
  const double usual_ns = stats::mean(stats::Series{times_ns}.subspan(most));
  return std::count_if(times_ns.begin(), times_ns.begin() + most,
                       [&](double time) { return time > 10 * usual_ns; });
}

// The offered rate over what the workers can do.
double utilisation_of(const ServedLoad& load, std::int64_t concurrency) {
  if (load.queries.empty()) return 0;
  return load.rate.value_or(0) * mean_without_pause(busy_times_of(load), concurrency) / 1e9 /
         static_cast<double>(concurrency);
}

bool is_overloaded(const ServedLoad& load, std::int64_t concurrency) {
  return utilisation_of(load, concurrency) >= 1;
}

void add_load(const ServedLoad& load, const Items& items, Result& result) {
  Latency& latency = *result.latency;
  const std::vector<Query>& queries = load.queries;
  result.samples_ns = latencies_of(load);
  result.stats = stats::summarize(result.samples_ns);
  latency.queries_per_second = static_cast<double>(result.stats.n) * 1e9 /
                               static_cast<double>(std::max<Ns>(load.elapsed_ns, 1));
  result.throughput = {latency.queries_per_second * items.per_step, items.unit};
  if (!load.rate) return;
  latency.rate = load.rate;
  latency.unserved = load.unserved;
  latency.queueing = stats::summarize(between(queries, &Query::arrival_ns, &Query::ready_ns));
  latency.lateness = stats::summarize(between(queries, &Query::ready_ns, &Query::start_ns));
  latency.service = stats::summarize(between(queries, &Query::start_ns, &Query::end_ns));
  latency.utilisation = utilisation_of(load, latency.concurrency);
  latency.overloaded = is_overloaded(load, latency.concurrency);
}

Slo judge_samples(Slo slo, const std::vector<double>& samples_ns) {
  slo.measured_ns = percentile_of(samples_ns, slo.percent);
  slo.met = slo.measured_ns && *slo.measured_ns <= slo.limit_ns;
  return slo;
}

}  // namespace

void add_latency_figures(const LatencyRun& run, const Items& items, const TokenSeries& tokens,
                         Result& result) {
  Latency& latency = *result.latency;
  latency.scenario = run.scenario;
  latency.concurrency = run.concurrency;
  latency.trials = run.trials;
  if (result.stats.n > 0) latency.queries_per_second = 1e9 / result.stats.mean_ns;
  if (run.load) add_load(*run.load, items_of(run.load->counted_items, items), result);
  for (Slo slo : all_slos(run.slo, run.token_slos)) {
    const bool whole = slo.metric == "latency";
    // The queries that a failure cut off might have been the slow ones.
    if (result.complete) {
      slo = run.load ? judge_slo(slo, *run.load, run.concurrency)
                     : judge_samples(slo, whole ? result.samples_ns : tokens.times_of(slo.metric));
    }
    for (const RateTrial& trial : run.trials) {
      if (trial.met && trial.confirmation) slo.highest_rate = trial.rate;
    }
    (whole ? latency.slo.emplace() : latency.token_slos.emplace_back()) = slo;
  }
  if (result.tokens && !all_slos(latency).empty())
    result.tokens->goodput = goodput_of(tokens, all_slos(latency));
}

std::optional<double> percentile_of(const std::vector<double>& samples_ns, double percent) {
  if (std::ssize(samples_ns) < stats::samples_needed(percent)) return std::nullopt;
  return stats::quantile(samples_ns, percent / 100);
}

double mean_without_pause(std::vector<double> times_ns, std::int64_t workers) {
  const std::size_t paused = move_paused_first(times_ns, workers);
  return stats::mean(stats::Series{times_ns}.subspan(paused));
}

bool has_pause(const ServedLoad& load, std::int64_t workers, double longer_than_ns) {
  std::vector<double> times_ns = between(load.queries, &Query::ready_ns, &Query::end_ns);
  return move_paused_first(times_ns, workers) > 0 && times_ns.front() > longer_than_ns;
}

Slo judge_slo(Slo slo, const ServedLoad& load, std::int64_t concurrency) {
  // The queries that were never served count as later than all the others.
  std::vector<double> latencies =
      slo.metric == "latency" ? latencies_of(load) : token_series(load).times_of(slo.metric);
  const double longest_ns = std::max(static_cast<double>(load.elapsed_ns), 2 * slo.limit_ns);
  const bool queues = slo.metric == "latency" || slo.metric == "ttft";
  const auto stand_ins = std::min(queues ? load.unserved : 0,
                                  std::ssize(latencies) + stats::samples_needed(slo.percent));
  const std::optional<double> of_served = percentile_of(latencies, slo.percent);
  latencies.insert(latencies.end(), stand_ins, longest_ns);
  slo = judge_samples(slo, latencies);
  if (load.unserved > 0 && !slo.met)
    slo.measured_ns = of_served > slo.limit_ns ? of_served : std::nullopt;
  slo.met = slo.met && !load.gave_up_on_slo && !is_overloaded(load, concurrency);
  return slo;
}

}  // namespace stepbench
