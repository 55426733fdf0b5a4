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

void run_traced_steps(StepTimer& timer, Workload& workload, const RunOptions& options,
                      const Tracers& tracers, Measurement& measurement) {
  const std::int64_t period = period_of(measurement);
  const std::int64_t wanted = steps_wanted(tracers, options, measurement, period);
  // A tracer sets itself up during the first step that it sees.
  timer.time(workload, Phase::warmup, measurement.warmup.calls, true);
  std::vector<double>& samples = measurement.traced_samples_ns;
  const Ns give_up = timer.now() + options.max_time.count();
  MemoryLimit memory;
  while (std::ssize(samples) < wanted && !interrupted()) {
    samples.push_back(timer.time(workload, Phase::traced, std::ssize(samples), true,
                                 measurement.calls_per_sample));
    timer.progress({"tracing", std::ssize(samples), wanted});
    if (options.traced_iters) continue;
    // A period that has begun gets as long again to end.
    const Ns grace_ns = std::ssize(samples) % period == 0 ? 0 : options.max_time.count();
    if (timer.now() >= give_up + grace_ns || timer.used_more_than(0.9)) break;
    if (std::ssize(samples) < wanted && memory.passed(timer.now())) {
      measurement.notes.push_back(fmt::format(
          "Memory grew by over {} MiB, which cut the traced pass short.", MemoryLimit::mebibytes));
      break;
    }
  }
  if (interrupted()) mark_incomplete(measurement, nullptr);
  note_short_pass(tracers, options, measurement);
}

void run_traced_pass(StepTimer& timer, Workload& workload, const RunOptions& options,
                     TracerScope& scope, Trace& earlier, Measurement& measurement) {
  measurement.collect = options.collect;
  if (options.collect.contains(Analysis::memory))
    measurement.heap = watch_heap(timer, workload, options);
  const Tracers tracers =
      choose_tracers(workload.tracers(), options, workload.may_use_gpu() ? &timer.gpu() : nullptr);
  if (tracers.empty()) return;
  if (timer.used_more_than(0.5)) earlier = thinned(timer.take_trace(std::move(earlier)));
  timer.record_spans(false);
  scope.start(tracers);
  run_traced_steps(timer, workload, options, tracers, measurement);
}

// A fixed number of steps stays fixed, and the ranks of a job would not all decide alike.
void time_steps_after(StepTimer& timer, Workload& workload, const RunOptions& options,
                      Measurement& measurement) {
  const std::vector<double>& traced = measurement.traced_samples_ns;
  if (traced.empty() || options.traced_iters || !measurement.complete || current_job()) return;
  if (stats::median(traced) < notable_slowdown * stats::median(measurement.samples_ns)) return;
  for (std::int64_t i = 0; i < std::min<std::int64_t>(std::ssize(traced), 5); ++i) {
    measurement.samples_after_ns.push_back(
        timer.time(workload, Phase::warmup, i, false, measurement.calls_per_sample));
  }
}

}  // namespace

void complete_trace(StepTimer& timer, Workload& workload, const RunOptions& options,
                    bool traced_pass, Measurement& measurement, Trace earlier) {
  TracerScope scope;
  try {
    if (traced_pass && options.trace && measurement.complete)
      run_traced_pass(timer, workload, options, scope, earlier, measurement);
  } catch (const OutOfData&) {
    measurement.notes.emplace_back("The data ran out, which cut the traced pass short.");
  } catch (...) {
    mark_incomplete(measurement, std::current_exception());
  }
  Trace trace = timer.take_trace(std::move(earlier));
  scope.stop(trace, measurement);
  if (workload.may_use_gpu()) measurement.gpu = timer.gpu().report(trace);
  try {
    time_steps_after(timer, workload, options, measurement);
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
