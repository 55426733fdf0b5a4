#include "stepbench/harness/latency/measure_latency.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <exception>
#include <utility>
#include <vector>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/latency/latency_option_list.hpp"
#include "stepbench/harness/latency/load.hpp"
#include "stepbench/harness/run/measure_steps.hpp"
#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/ledger/figures/latency_figures.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

using namespace std::chrono_literals;
using Workloads = std::vector<std::unique_ptr<Workload>>;

constexpr std::int64_t most_queries = 2'000'000;

// An SLO lengthens a run to the queries that it needs, unless the user said how long it is to be.
// The trials of a search are at rates that the user did not choose, so those are always lengthened.
std::int64_t least_queries(const LatencyOptions& options) {
  const bool search = options.scenario == "server" && !options.rate;
  const std::optional<double> percent = slo_percent(options);
  const bool lengthen = percent && (search || !options.duration);
  return options.run.iters.value_or(lengthen ? stats::samples_needed(*percent) : 0);
}

void check_time_for_slo(const LatencyOptions& options) {
  const std::optional<double> percent = slo_percent(options);
  if (!percent || !options.rate || !options.duration || options.run.iters) return;
  const std::int64_t needed = stats::samples_needed(*percent);
  if (arrivals_in(options.duration->count(), *options.rate) >= needed) return;
  throw InputError(fmt::format(
      "an SLO on p{:g} needs {} queries, which take {:.0f}s to arrive at this rate; give a longer "
      "--duration, or none",
      *percent, needed, std::ceil(static_cast<double>(needed) / *options.rate)));
}

// One query after another. That is the single scenario, and a short prelude to the others.
Measurement measure_one_by_one(const LatencyOptions& options, Workload& workload) {
  const bool prelude = options.scenario != "single";
  RunOptions timing = options.run;
  timing.calls_per_sample = 1;
  if (timing.gpu.wait) timing.gpu.pacing = Pacing::step;
  if (prelude) timing.iters = automatic;
  if (prelude) timing.gpu.cupti_pass = false;  // CUPTI would slow the queries that follow
  timing.duration = {prelude ? 200ms : options.duration.value_or(options.default_duration),
                     prelude ? 1 : std::max<std::int64_t>(least_queries(options), 1),
                     options.run.iters.value_or(most_queries)};
  Measurement measurement = measure_steps(in_lockstep(timing), workload);
  measurement.kind = "latency";
  measurement.settings = settings_of(options);
  measurement.settings["cold_cache"] = timing.cold_cache;  // C++ alone can ask for it here
  if (measurement.items->unit == "steps") measurement.items->unit = "queries";
  measurement.latency = {.slo = options.slo, .token_slos = token_slos_of(options)};
  if (!measurement.latency->token_slos.empty() && measurement.complete &&
      token_series(*measurement.trace).requests.empty()) {
    throw InputError(
        "there is an SLO on tokens, but the step produced none: yield them, call Hugging Face's "
        "generate, or call token_ready");
  }
  return measurement;
}

Load load_at(std::optional<double> rate, std::chrono::nanoseconds by_default,
             const LatencyOptions& options) {
  return {rate, options.run.iters ? 0 : options.duration.value_or(by_default).count(),
          least_queries(options), options.run.iters.value_or(most_queries), options.seed};
}

// Finds the highest rate that meets the SLO. The measurement keeps the load of the run that
// confirmed it or, if no rate was confirmed, of the last one tried.
class RateSearch {
 public:
  RateSearch(const Workloads& workloads, const LatencyOptions& options, Measurement& measurement)
      : workloads_{workloads}, options_{options}, measurement_{measurement} {}

  // The search ends on a rate that only just passed, which may have been luck. So that rate is run
  // again with other arrivals, and lowered by ever larger steps until it passes.
  void run() {
    double rate = bisect();
    for (int step = 1; step <= 6 && rate > 0 && measurement_.complete; ++step) {
      if (meets_slo(rate, true)) return;
      rate *= 1 - 0.1 * step;
    }
  }

 private:
  // Between no load and the most that the workers could do. Returns 0 if no rate met the SLO.
  double bisect() {
    const std::vector<double>& service_ns = measurement_.samples_ns;
    const double capacity =
        1e9 / mean_without_pause(service_ns, 1) * static_cast<double>(workloads_.size());
    // No rate can meet an SLO that the service time alone misses; one trial is enough to show it.
    const bool hopeless = std::ranges::any_of(slos_, [&](const Slo& slo) {
      const std::vector<double> times_ns =
          slo.metric == "latency" ? service_ns
                                  : token_series(*measurement_.trace).times_of(slo.metric);
      return times_ns.empty() ||
             stats::quantile(times_ns, std::min(slo.percent, 50.0) / 100) > slo.limit_ns;
    });
    double low = 0;
    for (double high = capacity; high - low > 0.05 * high && high > capacity / 20;) {
      const double rate = (low + high) / 2;
      (meets_slo(rate, false) ? low : high) = rate;
      if (hopeless || !measurement_.complete) break;
    }
    return low;
  }

  // One pause of the machine says nothing about a rate, so a run that missed with one is repeated.
  bool meets_slo(double rate, bool confirmation) {
    if (try_once(rate, confirmation)) return true;
    return measurement_.complete &&
           has_pause(*measurement_.latency->load, options_.concurrency, slos_.front().limit_ns) &&
           try_once(rate, confirmation);
  }

  bool try_once(double rate, bool confirmation) {
    LatencyRun& run = *measurement_.latency;
    Load load = load_at(rate, confirmation ? options_.default_duration : 1s, options_);
    load.stop_at_miss = options_.slo.has_value();
    if (confirmation) load.seed += run.trials.size();
    ServedLoad served = apply_load(load, workloads_, options_, measurement_);
    if (!measurement_.complete) {
      // A trial that was cut off says nothing about its rate.
      if (!run.load) run.load = std::move(served);
      return false;
    }
    std::vector<Slo> slos = slos_;
    for (Slo& slo : slos) slo = judge_slo(slo, served, options_.concurrency);
    run.trials.push_back({rate, slos.front().measured_ns, all_met(slos), confirmation});
    run.load = std::move(served);
    return all_met(slos);
  }

  const Workloads& workloads_;
  const LatencyOptions& options_;
  Measurement& measurement_;
  std::vector<Slo> slos_ = all_slos(options_.slo, token_slos_of(options_));
};

void add_workers(Workloads& workloads, const MakeWorkload& make, const LatencyOptions& options,
                 Measurement& measurement) {
  RunOptions untraced = options.run;
  untraced.trace = untraced.cold_cache = false;
  const std::int64_t calls = std::min<std::int64_t>(measurement.warmup.calls, 100);
  while (std::ssize(workloads) < options.concurrency) {
    Workload& workload = *workloads.emplace_back(make());
    set_up(workload, options.run);
    StepTimer{untraced}.skip(workload, calls);
    *measurement.calls += calls;
  }
}

// If a further worker cannot be made, the measurement stays that of the single scenario.
void measure_under_load(Workloads& workloads, const MakeWorkload& make,
                        const LatencyOptions& options, Measurement& measurement) {
  try {
    add_workers(workloads, make, options, measurement);
  } catch (...) {
    return mark_incomplete(measurement, std::current_exception());
  }
  LatencyRun& run = *measurement.latency;
  run.scenario = options.scenario;
  run.concurrency = options.concurrency;
  if (options.scenario == "server" && !options.rate) {
    RateSearch{workloads, options, measurement}.run();
  } else {
    run.load = apply_load(load_at(options.rate, options.default_duration, options), workloads,
                          options, measurement);
  }
  if (!measurement.complete) return;
  measurement.stop_reason =
      std::ssize(run.load->queries) == options.run.iters.value_or(most_queries) ? "iters"
                                                                                : "duration";
}

}  // namespace

Result measure_latency(const LatencyOptions& given, const MakeWorkload& make) {
  validate(given);
  check_time_for_slo(given);
  LatencyOptions options = given;
  if (options.scenario == "auto")
    options.scenario = options.rate || slo_percent(options) ? "server" : "single";
  if (options.run.gpu.pacing == Pacing::loop)
    throw InputError("a latency is that of one call, so it is always timed at step pace");
  if (options.run.gpu.cold_l2 && options.scenario != "single")
    throw InputError("--cold-l2 needs the single scenario: flushing would hold up other queries");

  const DefaultJournal journal{options.run.journal, options.run.name, options.run.clock};
  if (options.run.journal != nullptr) {
    Result outline{new_measurement("latency", options.run.name)};
    outline.settings = settings_of(options);
    options.run.journal->add_result(Entry::whole, std::move(outline));
  }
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
