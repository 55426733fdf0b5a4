#include "stepbench/harness/run/measure_steps.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "stepbench/harness/git/git.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/harness/run/period_watch.hpp"
#include "stepbench/harness/run/warmup_phase.hpp"
#include "stepbench/harness/timing/device_timer.hpp"
#include "stepbench/harness/timing/load_meter.hpp"
#include "stepbench/harness/timing/traced_pass.hpp"
#include "stepbench/stats/precision_rule.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/tracers/os/thread_counters.hpp"

namespace stepbench {
namespace {

// Background load changes over tens of milliseconds. A shorter run than this could miss such a
// change, and so look more precise than it is.
constexpr Ns shortest_automatic_ns = 250'000'000;

bool in_window(const RunOptions& options, std::int64_t index) {
  const auto& window = options.trace_steps;
  return !window || (window->first <= index && index <= window->last);
}

std::int64_t choose_calls_per_sample(const RunOptions& options, const Workload& workload,
                                     const Warmup& warmup) {
  if (options.calls_per_sample) return *options.calls_per_sample;
  if (options.iters || starts_cold(options) || warmup.samples_ns.empty() || workload.resets())
    return 1;
  const stats::Series samples = warmup.samples_ns;
  return calls_for_clock(stats::median(samples.subspan(samples.size() / 2)));
}

// Takes samples until there is a reason to stop, and returns it.
std::string take_samples(Pacer& pacer, SampleKeeper& keeper, const RunOptions& options,
                         Measurement& measurement) {
  StepTimer& timer = pacer.timer();
  const std::vector<double>& samples = measurement.samples_ns;
  measurement.samples_ns.reserve(options.iters.value_or(0));
  keeper.keep(pacer.begin_series());
  measurement.calls_per_sample =
      choose_calls_per_sample(options, pacer.workload(), measurement.warmup);
  keeper.begin_measuring(measurement.pace = pacer.pace());
  stats::PrecisionRule rule{options.precision};
  std::string reason;  // set once the median is known well enough
  PeriodWatch periods{options.max_time.count()};
  const Ns start = timer.now();
  for (std::int64_t index = 0; !interrupted(); ++index) {
    const bool traced = in_window(options, index);
    bool arrived = true;
    try {
      if (!measurement.first_call && measurement.calls_per_sample == 1 && index == 0) {
        keeper.time_first_call(pacer, Phase::measured, traced);
      } else {
        arrived =
            keeper.keep(pacer.time(Phase::measured, index, traced, measurement.calls_per_sample));
      }
    } catch (const OutOfData&) {
      if (reason.empty()) throw;
      timer.abandon();
      keeper.keep(pacer.salvage());
      return reason;  // it only cuts short the look for periodic costs
    }
    if (arrived) timer.progress({"measuring", std::ssize(samples), options.iters, samples});
    if (index + 1 == options.iters) return "iters";
    if (options.iters || (options.trace_steps && index < options.trace_steps->last)) continue;

    const Ns elapsed = timer.now() - start;
    if (const auto& fixed = options.duration) {
      if (index + 1 >= fixed->most_steps) return "iters";
      if (elapsed >= fixed->time.count() && index + 1 >= fixed->least_steps) return "duration";
      continue;
    }
    if (elapsed >= options.max_time.count()) return "time_cap";
    if (!arrived || samples.empty()) continue;
    if (elapsed < std::min(shortest_automatic_ns, options.max_time.count() / 2)) continue;
    if (reason.empty()) {
      const auto advice = rule.check(samples);
      if (advice == stats::PrecisionRule::Advice::precise) reason = "precision";
      if (advice == stats::PrecisionRule::Advice::plateau) reason = "plateau";
    }
    if (!reason.empty() && periods.covered(measurement, elapsed)) return reason;
  }
  mark_incomplete(measurement, nullptr);
  return measurement.stop_reason;
}

void time_steps(Workload& workload, const RunOptions& options, Measurement& measurement) {
  StepTimer timer{options};
  Pacer pacer{timer, workload, options};
  SampleKeeper keeper{measurement, options.journal};
  const LoadMeter load;
  // Recording context switches slows a step that hands work between threads, by 1% under JAX.
  const bool ledger_later =
      workload.traits().brings_tracers || options.sample || !options.tracers.empty();
  try {
    warm_up(pacer, keeper, options, measurement.warmup);
    timer.watch_switches(!ledger_later);
    ThreadCounters counters;
    const Ns start_ns = now_ns();
    measurement.stop_reason = take_samples(pacer, keeper, options, measurement);
    keeper.keep(pacer.finish());
    if (options.clock == real_clock) {
      measurement.machine->preempted_share = static_cast<double>(counters.lap().preempted_ns) /
                                             static_cast<double>(now_ns() - start_ns);
    }
    vendor::set_collecting(false);
    timer.watch_switches(true);
    measurement.machine->other_load = load.other_load();
  } catch (...) {
    mark_incomplete(measurement, std::current_exception());
    if (measurement.stop_reason != "timeout") keeper.keep(pacer.salvage());
  }
  if (measurement.complete) add_device_time(timer, workload, options, measurement);
  complete_trace(pacer, options, true, measurement);
  measurement.calls = timer.calls();
  if (!measurement.trace) return;
  if (ledger_later &&
      std::ranges::count(measurement.trace->steps, Phase::traced, &Step::phase) == 0) {
    forget_switches(*measurement.trace);
  }
  const std::int64_t samples = std::ssize(measurement.samples_ns);
  const StepWindow window = options.trace_steps.value_or(StepWindow{0, samples - 1});
  measurement.trace->warmup_calls =
      measurement.warmup.calls + window.first * measurement.calls_per_sample;
  measurement.steps_to_trace =
      std::max<std::int64_t>(std::min(window.last + 1, samples) - window.first, 0);
}

}  // namespace

Measurement measure_steps(const RunOptions& options, Workload& workload) {
  Measurement measurement = new_measurement("run", options.name);
  measurement.settings = settings_of(options);
  mark_rank(measurement.settings);
  measurement.parameters = options.parameters;
  if (options.clock == real_clock) measurement.git = git::state_for(options.name);
  measurement.machine = describe_machine();
  measurement.machine->optimized &= options.optimized;
  measurement.collect = options.collect;
  measurement.precision = options.precision;

  const Ns set_up_start = options.clock();
  vendor::set_collecting(false);
  set_up(workload, options);
  measurement.set_up_ns = options.clock() - set_up_start;
  if (options.journal != nullptr) options.journal->add_result(Entry::run, Result{measurement});

  const InterruptGuard guard;
  time_steps(workload, options, measurement);
  describe(workload, true, measurement);
  return measurement;
}

}  // namespace stepbench
