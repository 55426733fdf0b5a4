#include "stepbench/harness/timing/traced_pass.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <numeric>
#include <utility>
#include <vector>

#include "stepbench/harness/job.hpp"
#include "stepbench/harness/timing/heap_pass.hpp"
#include "stepbench/harness/timing/memory_limit.hpp"
#include "stepbench/harness/timing/recording.hpp"
#include "stepbench/harness/timing/tracer_scope.hpp"
#include "stepbench/ledger/figures/periods.hpp"
#include "stepbench/ledger/figures/tracing_cost.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

std::int64_t period_of(const Measurement& measurement) {
  if (measurement.order == SampleOrder::in_turns && measurement.periodic_costs.empty()) return 1;
  return static_cast<std::int64_t>(stats::common_period(recurrences_in(measurement)));
}

std::int64_t steps_wanted(const Tracers& tracers, const RunOptions& options,
                          const Measurement& measurement, std::int64_t period) {
  constexpr std::int64_t most_automatic = 100;
  if (options.traced_iters) return *options.traced_iters;
  if (const auto& window = options.trace_steps) return window->last - window->first + 1;
  std::int64_t enough = std::min(std::ssize(measurement.samples_ns), most_automatic);
  const double sample_ns =
      stats::median(measurement.samples_ns) * static_cast<double>(measurement.calls_per_sample);
  for (const auto& tracer : tracers) {
    const double steps = static_cast<double>(tracer->wanted_ns()) / std::max(sample_ns, 1.0);
    enough = std::max(enough, static_cast<std::int64_t>(std::min(steps, 10'000.0)));
  }
  const std::int64_t longest = longest_further_pass(options);
  return std::min(std::max<std::int64_t>(std::min(enough, longest) / period, 1) * period, longest);
}

void note_short_pass(const Tracers& tracers, const RunOptions& options, Measurement& measurement) {
  constexpr double enough_ns = 160e6;  // for about 100 samples
  const std::vector<double>& samples = measurement.traced_samples_ns;
  const double pass_ns = std::reduce(samples.begin(), samples.end()) *
                         static_cast<double>(measurement.calls_per_sample);
  const bool sampled =
      std::ranges::any_of(tracers, [](const auto& each) { return each->wanted_ns() > 0; });
  if (!sampled || !options.iters || options.traced_iters || pass_ns >= enough_ns) return;
  measurement.notes.emplace_back(
      "The traced pass was too short for exact sampled figures; --traced-iters N makes it longer.");
}

void keep_traced(Pacer::Samples samples, Measurement& measurement) {
  for (const Sample& sample : samples) {
    if (sample.phase == Phase::traced) measurement.traced_samples_ns.push_back(sample.ns);
  }
}

void run_traced_steps(Pacer& pacer, const RunOptions& options, const Tracers& tracers,
                      Measurement& measurement) {
  StepTimer& timer = pacer.timer();
  const std::int64_t period = period_of(measurement);
  const std::int64_t wanted = steps_wanted(tracers, options, measurement, period);
  // A tracer sets itself up during the first step that it sees. A second one fills the queue.
  pacer.set_traced_steps(wanted);
  for (int i = 0; i < (pacer.runs_ahead() ? 2 : 1); ++i)
    pacer.time(Phase::warmup, measurement.warmup.calls + i, true);
  pacer.begin_series();
  const Ns give_up = timer.now() + options.max_time.count();
  MemoryLimit memory;
  for (std::int64_t steps = 0; steps < wanted && !interrupted();) {
    keep_traced(pacer.time(Phase::traced, steps++, true, measurement.calls_per_sample),
                measurement);
    timer.progress({"tracing", steps, wanted});
    if (options.traced_iters) continue;
    // A period that has begun gets as long again to end.
    const Ns grace_ns = steps % period == 0 ? 0 : options.max_time.count();
    if (timer.now() >= give_up + grace_ns || timer.used_more_than(0.9)) break;
    if (steps < wanted && memory.passed(timer.now())) {
      measurement.notes.push_back(fmt::format(
          "Memory grew by over {} MiB, which cut the traced pass short.", MemoryLimit::mebibytes));
      break;
    }
  }
  keep_traced(pacer.finish(), measurement);
  pacer.set_traced_steps(0);
  if (interrupted()) mark_incomplete(measurement, nullptr);
  note_short_pass(tracers, options, measurement);
}

void run_traced_pass(Pacer& pacer, const RunOptions& options, TracerScope& scope, Trace& earlier,
                     Measurement& measurement) {
  StepTimer& timer = pacer.timer();
  Workload& workload = pacer.workload();
  measurement.collect = options.collect;
  if (options.collect.contains(Analysis::memory))
    measurement.heap = watch_heap(timer, workload, options);
  const Tracers tracers =
      choose_tracers(workload.tracers(), options, workload.may_use_gpu() ? &timer.gpu() : nullptr);
  if (tracers.empty() && !pacer.runs_ahead()) return;
  if (timer.used_more_than(0.5)) earlier = thinned(timer.take_trace(std::move(earlier)));
  timer.record_spans(false);
  scope.start(tracers);
  run_traced_steps(pacer, options, tracers, measurement);
}

// A fixed number of steps stays fixed, and the ranks of a job would not all decide alike.
void time_steps_after(Pacer& pacer, const RunOptions& options, Measurement& measurement) {
  const std::vector<double>& traced = measurement.traced_samples_ns;
  if (traced.empty() || options.traced_iters || !measurement.complete || current_job()) return;
  if (stats::median(traced) < notable_slowdown * stats::median(measurement.samples_ns)) return;
  const auto keep = [&](Pacer::Samples samples) {
    for (const Sample& sample : samples) measurement.samples_after_ns.push_back(sample.ns);
  };
  for (std::int64_t i = 0; i < std::min<std::int64_t>(std::ssize(traced), 5); ++i)
    keep(pacer.time(Phase::warmup, i, false, measurement.calls_per_sample));
  keep(pacer.finish());
}

}  // namespace

void complete_trace(Pacer& pacer, const RunOptions& options, bool traced_pass,
                    Measurement& measurement, Trace earlier) {
  StepTimer& timer = pacer.timer();
  timer.gpu().follow(&pacer.workload());
  measurement.pace = pacer.pace();
  TracerScope scope;
  try {
    if (traced_pass && options.trace && measurement.complete)
      run_traced_pass(pacer, options, scope, earlier, measurement);
  } catch (const OutOfData&) {
    measurement.notes.emplace_back("The data ran out, which cut the traced pass short.");
    keep_traced(pacer.salvage(), measurement);
  } catch (...) {
    mark_incomplete(measurement, std::current_exception());
  }
  Trace trace = timer.take_trace(std::move(earlier));
  scope.stop(trace, measurement);
  if (pacer.workload().may_use_gpu()) measurement.gpu = timer.gpu().report(trace);
  if (options.gpu.cold_l2 && !measurement.gpu)
    measurement.notes.emplace_back("No NVIDIA GPU was used, so no L2 cache was flushed.");
  try {
    time_steps_after(pacer, options, measurement);
  } catch (const OutOfData&) {
    measurement.samples_after_ns.clear();
  } catch (...) {
    mark_incomplete(measurement, std::current_exception());
  }
  measurement.given_peaks = options.peaks;
  measurement.span_cost_ns = timer.span_cost_ns();
  if (options.trace) measurement.trace = std::move(trace);
}

void describe(Workload& workload, bool with_metrics, Measurement& measurement) {
  const WorkloadTraits traits = workload.traits();
  measurement.notes.insert(measurement.notes.begin(), traits.notes.begin(), traits.notes.end());
  measurement.items = {traits.items_per_step, traits.items};
  try {
    if (with_metrics && !measurement.exception) measurement.metrics = workload.metrics();
  } catch (...) {
    mark_incomplete(measurement, std::current_exception());
  }
}

}  // namespace stepbench
