#include "stepbench/harness/latency/measure_latency.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/latency/load_result.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/ledger/tail.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

using namespace std::chrono_literals;
using Workloads = std::vector<std::unique_ptr<Workload>>;

constexpr std::int64_t most_queries = 2'000'000;

// Keeps `run` from calling `explain`, after which a workload need not be able to step.
class Answering final : public Workload {
 public:
  explicit Answering(Workload& workload) : workload_{workload} {}
  void set_up() override { workload_.set_up(); }
  void step() override { workload_.step(); }
  void wait() override { workload_.wait(); }
  bool may_use_gpu() const override { return workload_.may_use_gpu(); }
  Metrics metrics() override { return workload_.metrics(); }
  WorkloadTraits traits() const override { return workload_.traits(); }
  std::vector<std::shared_ptr<Tracer>> tracers() override { return workload_.tracers(); }

 private:
  Workload& workload_;
};

std::int64_t least_queries(const LatencyOptions& options) {
  return options.run.iters.value_or(options.slo ? stats::samples_needed(options.slo->percent) : 1);
}

// One query after another: the single scenario itself, and a short prelude to the others.
Result run_single(const LatencyOptions& options, bool prelude, Workload& workload) {
  RunOptions timing = options.run;
  timing.calls_per_sample = 1;
  if (prelude) timing.iters = automatic;
  if (prelude) timing.gpu.trace = false;  // CUPTI would slow the queries that follow
  timing.duration = {prelude ? 200ms : options.duration.value_or(5s),
                     prelude ? 1 : least_queries(options), most_queries};
  Answering answering{workload};
  Result result = run(timing, answering);
  result.kind = "latency";
  result.findings.clear();
  result.latency.emplace().queries_per_second = result.stats.n > 0 ? 1e9 / result.stats.mean_ns : 0;
  if (result.trace) {
    result.latency->tail = explain_tail(TraceIndex{*result.trace}, Phase::measured);
    result.latency->traced_tail = explain_tail(TraceIndex{*result.trace}, Phase::traced);
  }
  return result;
}

Result under_load(Result result, std::optional<double> rate, bool trial, const Workloads& workloads,
                  const LatencyOptions& options) {
  const Load load{rate, options.run.iters ? 0 : options.duration.value_or(trial ? 1s : 5s).count(),
                  least_queries(options), options.run.iters.value_or(most_queries), trial};
  LoadRecord record = apply_load(load, workloads, options);
  const bool missed = record.missed;
  take_load(std::move(record), load, *workloads.front(), result);
  if (options.slo) {
    result.latency->slo = judge_slo(*options.slo, result);
    result.latency->slo->met &= !missed;
  }
  return result;
}

// Bisects between no load and what the workers could do flat out.
Result search_rate(const Result& prelude, const Workloads& workloads,
                   const LatencyOptions& options) {
  const double capacity =
      prelude.latency->queries_per_second * static_cast<double>(workloads.size());
  // No rate can meet an SLO that the service time alone misses; one trial is enough to show it.
  const bool hopeless = stats::quantile(prelude.samples_ns, std::min(options.slo->percent, 50.0) /
                                                                100) > options.slo->limit_ns;
  std::vector<RateTrial> trials;
  std::optional<Result> kept;
  double low = 0;
  for (double high = capacity; high - low > 0.05 * high && high > capacity / 20;) {
    const double rate = (low + high) / 2;
    Result result = under_load(prelude, rate, true, workloads, options);
    const Slo slo = *result.latency->slo;
    trials.push_back({rate, slo.measured_ns, slo.met});
    (slo.met ? low : high) = rate;
    const bool stop = hopeless || !result.complete;
    if (slo.met || low == 0 || !result.complete) kept = std::move(result);
    if (stop) break;
  }
  kept->latency->trials = std::move(trials);
  if (low > 0) kept->latency->slo->highest_rate = low;
  return std::move(*kept);
}

void add_workers(Workloads& workloads, const MakeWorkload& make, std::int64_t count,
                 const Result& prelude) {
  const std::int64_t calls = std::min<std::int64_t>(prelude.warmup.calls, 100);
  while (std::ssize(workloads) < count) {
    Workload& workload = *workloads.emplace_back(make());
    workload.set_up();
    for (std::int64_t call = 0; call < calls; ++call) {
      workload.step();
      workload.wait();
    }
  }
}

}  // namespace

Result measure_latency(const LatencyOptions& options, const MakeWorkload& make) {
  validate(options);
  const std::string scenario = options.scenario != "auto"    ? options.scenario
                               : options.rate || options.slo ? "server"
                                                             : "single";
  const InterruptGuard guard;
  Workloads workloads;
  Result result = run_single(options, scenario != "single", *workloads.emplace_back(make()));
  if (scenario != "single" && result.complete) {
    result.latency->scenario = scenario;
    result.latency->concurrency = options.concurrency;
    add_workers(workloads, make, options.concurrency, result);
    result = scenario == "server" && !options.rate
                 ? search_rate(result, workloads, options)
                 : under_load(std::move(result), options.rate, false, workloads, options);
  } else if (options.slo) {
    result.latency->slo = judge_slo(*options.slo, result);
  }
  if (result.throughput && result.throughput->unit == "steps") result.throughput->unit = "queries";

  result.settings = settings_of(options.run);
  for (const char* unused : {"precision", "max_time", "calls_per_sample"})
    result.settings.erase(unused);
  result.settings.insert({{"scenario", scenario}, {"concurrency", options.concurrency}});
  if (options.rate) result.settings["rate"] = *options.rate;
  if (options.duration)
    result.settings["duration"] =
        fmt::format("{}s", std::chrono::duration<double>{*options.duration}.count());
  add_findings(result);
  return result;
}

}  // namespace stepbench
