#include "stepbench/harness/latency/measure_latency.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <utility>
#include <vector>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/latency/latency_option_list.hpp"
#include "stepbench/harness/latency/load.hpp"
#include "stepbench/harness/run/measure_steps.hpp"
#include "stepbench/ledger/figures/latency_figures.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

using namespace std::chrono_literals;
using Workloads = std::vector<std::unique_ptr<Workload>>;

constexpr std::int64_t most_queries = 2'000'000;

std::int64_t least_queries(const LatencyOptions& options) {
  return options.run.iters.value_or(options.slo ? stats::samples_needed(options.slo->percent) : 1);
}

// One query after another. That is the single scenario, and a short prelude to the others.
Measurement measure_one_by_one(const LatencyOptions& options, Workload& workload) {
  const bool prelude = options.scenario != "single";
  RunOptions timing = options.run;
  timing.calls_per_sample = 1;
  if (prelude) timing.iters = automatic;
  if (prelude) timing.gpu.trace = false;  // CUPTI would slow the queries that follow
  timing.duration = {prelude ? 200ms : options.duration.value_or(5s),
                     prelude ? 1 : least_queries(options), most_queries};
  Measurement measurement = measure_steps(in_lockstep(timing), workload);
  measurement.kind = "latency";
  measurement.settings = settings_of(options);
  measurement.settings["cold_cache"] = timing.cold_cache;  // C++ alone can ask for it here
  if (measurement.items->unit == "steps") measurement.items->unit = "queries";
  measurement.latency = {.slo = options.slo};
  return measurement;
}

ServedLoad serve_load(std::optional<double> rate, bool trial, const Workloads& workloads,
                      const LatencyOptions& options, Outcome& outcome) {
  const Load load{rate, options.run.iters ? 0 : options.duration.value_or(trial ? 1s : 5s).count(),
                  least_queries(options), options.run.iters.value_or(most_queries), trial};
  return apply_load(load, workloads, options, outcome);
}

// Bisects between no load and the most that the workers could do. Keeps the load of the highest
// rate that met the SLO or, if none did, of the lowest.
void search_rate(const Workloads& workloads, const LatencyOptions& options,
                 Measurement& measurement) {
  LatencyRun& run = *measurement.latency;
  const std::vector<double>& service_ns = measurement.samples_ns;
  const double capacity = 1e9 / stats::mean(service_ns) * static_cast<double>(workloads.size());
  // No rate can meet an SLO that the service time alone misses; one trial is enough to show it.
  const bool hopeless = stats::quantile(service_ns, std::min(options.slo->percent, 50.0) / 100) >
                        options.slo->limit_ns;
  double low = 0;
  for (double high = capacity; high - low > 0.05 * high && high > capacity / 20;) {
    const double rate = (low + high) / 2;
    ServedLoad load = serve_load(rate, true, workloads, options, measurement);
    if (!measurement.complete) {
      // A trial that was cut off says nothing about its rate.
      if (!run.load) run.load = std::move(load);
      return;
    }
    const Slo slo = judge_slo(*options.slo, load, options.concurrency);
    run.trials.push_back({rate, slo.measured_ns, slo.met});
    (slo.met ? low : high) = rate;
    if (slo.met || low == 0) run.load = std::move(load);
    if (hopeless) return;
  }
}

void add_workers(Workloads& workloads, const MakeWorkload& make, std::int64_t count,
                 std::int64_t warmup_calls) {
  while (std::ssize(workloads) < count) {
    Workload& workload = *workloads.emplace_back(make());
    workload.set_up();
    for (std::int64_t call = 0; call < std::min<std::int64_t>(warmup_calls, 100); ++call) {
      workload.step();
      workload.wait();
    }
  }
}

// If a further worker cannot be made, the measurement stays that of the single scenario.
void measure_under_load(Workloads& workloads, const MakeWorkload& make,
                        const LatencyOptions& options, Measurement& measurement) {
  try {
    add_workers(workloads, make, options.concurrency, measurement.warmup.calls);
  } catch (...) {
    return mark_incomplete(measurement, std::current_exception());
  }
  LatencyRun& run = *measurement.latency;
  run.scenario = options.scenario;
  run.concurrency = options.concurrency;
  if (options.scenario == "server" && !options.rate) {
    search_rate(workloads, options, measurement);
  } else {
    run.load = serve_load(options.rate, false, workloads, options, measurement);
  }
  if (!measurement.complete) return;
  measurement.stop_reason =
      std::ssize(run.load->queries) == options.run.iters.value_or(most_queries) ? "iters"
                                                                                : "duration";
}

}  // namespace

Result measure_latency(const LatencyOptions& given, const MakeWorkload& make) {
  validate(given);
  LatencyOptions options = given;
  if (options.scenario == "auto")
    options.scenario = options.rate || options.slo ? "server" : "single";

  const InterruptGuard guard;
  Workloads workloads;
  Measurement measurement = measure_one_by_one(options, *workloads.emplace_back(make()));
  if (options.scenario != "single" && measurement.complete)
    measure_under_load(workloads, make, options, measurement);
  workloads.resize(1);  // the others' background threads must not disturb what `explain` measures
  return finish(std::move(measurement),
                [&](Result& result) { workloads.front()->explain(result); });
}

}  // namespace stepbench
