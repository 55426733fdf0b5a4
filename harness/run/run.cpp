#include "stepbench/harness/run/run.hpp"

#include <algorithm>

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/harness/run/warmup_phase.hpp"
#include "stepbench/harness/timing/heap_pass.hpp"
#include "stepbench/harness/timing/load_meter.hpp"
#include "stepbench/harness/timing/traced_pass.hpp"
#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/ops/analyse_ops.hpp"
#include "stepbench/ledger/pauses.hpp"
#include "stepbench/ledger/warmup_verdict.hpp"
#include "stepbench/stats/precision_rule.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/tracers/collect/collectors.hpp"
#include "stepbench/tracers/vendor/vendor_tools.hpp"

namespace stepbench {
namespace {

// Noise comes in spells of tens of milliseconds; a shorter run could sit within one and look
// precise.
constexpr Ns shortest_automatic_ns = 250'000'000;

bool in_window(const RunOptions& options, std::int64_t index) {
  const auto& window = options.trace_steps;
  return !window || (window->first <= index && index <= window->last);
}

std::int64_t choose_calls_per_sample(const RunOptions& options, const Warmup& warmup) {
  if (options.calls_per_sample) return *options.calls_per_sample;
  if (options.iters || options.cold_cache || warmup.samples_ns.empty()) return 1;
  const stats::Series samples = warmup.samples_ns;
  return calls_for_clock(stats::median(samples.subspan(samples.size() / 2)));
}

// Takes samples until there is a reason to stop, and returns it.
std::string measure(StepTimer& timer, Workload& workload, const RunOptions& options,
                    Result& result) {
  std::vector<double>& samples = result.samples_ns;
  samples.reserve(options.iters.value_or(0));
  result.calls_per_sample = choose_calls_per_sample(options, result.warmup);
  stats::PrecisionRule rule{options.precision};
  const Ns start = timer.now();
  while (!interrupted()) {
    const std::int64_t index = std::ssize(samples);
    const bool traced = in_window(options, index);
    samples.push_back(
        !result.first_call && result.calls_per_sample == 1 && index == 0
            ? time_first_call(timer, workload, Phase::measured, traced, result)
            : timer.time(workload, Phase::measured, index, traced, result.calls_per_sample));
    timer.progress({"measuring", index + 1, options.iters, samples});
    if (index + 1 == options.iters) return "iters";
    if (options.iters || (options.trace_steps && index < options.trace_steps->last)) continue;

    const Ns elapsed = timer.now() - start;
    if (const auto& fixed = options.duration) {
      if (index + 1 >= fixed->most_steps) return "iters";
      if (elapsed >= fixed->time.count() && index + 1 >= fixed->least_steps) return "duration";
      continue;
    }
    if (elapsed >= options.max_time.count()) return "time_cap";
    if (elapsed < std::min(shortest_automatic_ns, options.max_time.count() / 2)) continue;
    const auto advice = rule.check(samples);
    if (advice == stats::PrecisionRule::Advice::precise) return "precision";
    if (advice == stats::PrecisionRule::Advice::plateau) return "plateau";
  }
  mark_incomplete(result, nullptr);
  return result.stop_reason;
}

Trace run_phases(Workload& workload, const RunOptions& options, Result& result) {
  StepTimer timer{options, *result.machine};
  const LoadMeter load;
  std::vector<std::shared_ptr<Tracer>> tracers;
  // Recording context switches slows a step that hands work between threads, by 1% under JAX.
  const bool ledger_later = workload.traits().brings_tracers || !options.tracers.empty();
  try {
    warm_up(timer, workload, options, result);
    timer.watch_switches(!ledger_later);
    result.stop_reason = measure(timer, workload, options, result);
    vendor::set_collecting(false);
    timer.watch_switches(true);
    result.machine->other_load = load.other_load();
    if (options.trace && result.complete) {
      if (options.collect.contains(Analysis::memory)) {
        result.collected.emplace().heap = watch_heap(timer, workload, options);
      }
      tracers = workload.tracers();
      tracers.insert(tracers.end(), options.tracers.begin(), options.tracers.end());
      if (workload.may_use_gpu()) timer.gpu().add_tracer(tracers);
      add_collectors(options.collect, tracers);
    }
  } catch (...) {
    mark_incomplete(result, std::current_exception());
  }
  Trace trace = tracers.empty() ? timer.take_trace()
                                : run_traced_pass(timer, workload, options, tracers, result);
  if (ledger_later && !result.traced_pass) forget_switches(trace);
  if (workload.may_use_gpu()) result.gpu = timer.gpu().report(trace);
  return trace;
}

void add_ledger(Trace trace, const RunOptions& options, Result& result) {
  account(TraceIndex{trace}, ledger_steps(trace), result);
  std::int64_t expected = result.traced_pass ? result.traced_pass->steps : 0;
  for (std::int64_t i = 0; !result.traced_pass && i < result.stats.n; ++i) {
    expected += in_window(options, i) ? 1 : 0;
  }
  trace.quality["steps_without_ledger"] = expected - std::ssize(result.steps);
  result.quality = trace.quality;
  analyse_ops(trace, options.collect, result);
  result.trace = std::make_shared<const Trace>(std::move(trace));

  if (result.traced_pass || result.steps.empty()) return;
  std::int64_t spans = 0;
  for (const Op& op : result.ops) spans += op.background ? 0 : op.count;
  const double cost_ns = static_cast<double>(spans) * SpanRecorder::span_cost_ns();
  const double rest_ns = static_cast<double>(total_ns(result.ledger_ns)) - cost_ns;
  if (rest_ns > 0) result.tracing_overhead = cost_ns / rest_ns;
}

}  // namespace

Result run(const RunOptions& given, Workload& workload) {
  validate(given);
  const RunOptions options = in_lockstep(given);
  Result result = new_result("run", options.name);
  result.settings = settings_of(options);
  mark_rank(result);
  result.parameters = options.parameters;
  result.machine = describe_machine();
  result.machine->optimized &= options.optimized;

  const Ns set_up_start = options.clock();
  vendor::set_collecting(false);
  workload.set_up();
  result.set_up_ns = options.clock() - set_up_start;

  const InterruptGuard guard;
  Trace trace = run_phases(workload, options, result);

  result.stats = stats::summarize(result.samples_ns);
  describe(workload, result);
  if (options.trace) add_ledger(std::move(trace), options, result);
  if (result.trace) find_pauses(*result.trace, result);
  judge_warmup(result);
  explain_first_call(result);
  try {
    if (!result.exception) result.metrics = workload.metrics();
    if (result.complete) workload.explain(result);
  } catch (...) {
    mark_incomplete(result, std::current_exception());
  }
  add_findings(result);
  return result;
}

}  // namespace stepbench
