#include "stepbench/ledger/figures/step_figures.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/attribution/attribution.hpp"
#include "stepbench/ledger/between_steps.hpp"
#include "stepbench/ledger/breakdown/breakdown.hpp"
#include "stepbench/ledger/figures/latency_figures.hpp"
#include "stepbench/ledger/figures/own_timing.hpp"
#include "stepbench/ledger/figures/periods.hpp"
#include "stepbench/ledger/figures/tail.hpp"
#include "stepbench/ledger/figures/tracing_cost.hpp"
#include "stepbench/ledger/figures/warmup_verdict.hpp"
#include "stepbench/ledger/launching_spans.hpp"
#include "stepbench/ledger/ops/analyse_ops.hpp"
#include "stepbench/ledger/pauses.hpp"
#include "stepbench/ledger/steps_apart.hpp"

namespace stepbench {
namespace {

using Replayed = std::optional<breakdown::ReplayedSteps>;

// A step that was paused is several pieces in the trace, and one step in the result.
void join_pieces(std::span<const Step> pieces, std::vector<StepLedger>& ledgers) {
  std::size_t joined = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const StepLedger piece = ledgers[i];
    if (!pieces[i].resumed || joined == 0) {
      ledgers[joined++] = piece;
      continue;
    }
    StepLedger& step = ledgers[joined - 1];
    step.wall_ns += piece.wall_ns;
    accumulate(step.ledger_ns, piece.ledger_ns);
    if (step.device_busy_ns) *step.device_busy_ns += piece.device_busy_ns.value_or(0);
    if (step.device_launched_ns) *step.device_launched_ns += piece.device_launched_ns.value_or(0);
    if (step.os && piece.os) *step.os += *piece.os;
  }
  ledgers.resize(joined);
}

// `wanted` is the number of steps that should have a ledger, where the trace's cap may prevent
// that.
void add_ledger(const TraceIndex& index, std::optional<std::int64_t> wanted,
                const Replayed& replayed, Result& result) {
  const std::vector<Step> steps = ledger_steps(index.trace());
  account(index, steps, result, replayed ? replayed->stacks_kept : std::span<const float>{});
  join_pieces(steps, result.steps);
  if (wanted) result.quality["steps_without_ledger"] = *wanted - std::ssize(result.steps);
  if (result.gpu && result.device) result.gpu->spans = launching_spans(index, steps);
}

// If not even one traced step fitted in the trace's cap, the ledger is of the measured steps.
void add_traced_pass(const Measurement& measurement, Result& result) {
  const std::vector<double>& traced = measurement.traced_samples_ns;
  if (traced.empty() ||
      std::ranges::count(measurement.trace->steps, Phase::traced, &Step::phase) == 0) {
    return;
  }
  compare_passes(measurement, result);
}

// Without a traced pass there are no untraced steps to compare with.
void estimate_tracing_overhead(double span_cost_ns, Result& result) {
  if (result.traced_pass || result.steps.empty() || span_cost_ns == 0) return;
  std::int64_t spans = 0;
  for (const Op& op : result.ops) spans += op.background ? 0 : op.count;
  const double cost_ns = static_cast<double>(spans) * span_cost_ns;
  const double rest_ns = static_cast<double>(total_ns(result.ledger_ns)) - cost_ns;
  if (rest_ns > 0) result.tracing_overhead = cost_ns / rest_ns;
}

void add_trace_figures(const Measurement& measurement, const Replayed& replayed, Result& result) {
  const TraceIndex index{*measurement.trace};
  std::optional<std::int64_t> wanted = measurement.steps_to_trace;
  if (wanted && result.traced_pass) wanted = result.traced_pass->steps;
  add_ledger(index, wanted, replayed, result);
  analyse_ops(index, measurement, result);
  estimate_tracing_overhead(measurement.span_cost_ns, result);
  find_pauses(index.trace(), result);
  explain_steps_apart(index, result);
  result.between_steps = time_between_steps(index, measurement.pauses, result.source);
  // Only our own hook shows the garbage collector, so other traces cannot show that it never ran.
  if (result.source && result.garbage_collection && result.garbage_collection->collections == 0) {
    result.garbage_collection.reset();
  }
  if (!result.latency) return;
  result.latency->tail = explain_tail(index, Phase::measured);
  result.latency->traced_tail = explain_tail(index, Phase::traced);
}

// The ledger of the queries under load replaces that of the queries before, unless that one comes
// from a traced pass, which sees more.
void add_load_trace(Measurement& measurement, Result& result) {
  ServedLoad& load = *measurement.latency->load;
  result.latency->tail.reset();
  if (!load.trace) return;
  {
    const TraceIndex index{*load.trace};
    result.latency->tail =
        explain_tail(index, Phase::measured, load.rate ? load.queries : std::span<const Query>{});
    if (result.traced_pass) return;
    add_ledger(index, std::ssize(load.queries), {}, result);
    find_pauses(index.trace(), result);
  }
  measurement.trace = std::move(load.trace);
}

// Where events gave no time, the work that each traced step launched does.
void complete_device_time(Result& result) {
  const bool traced = result.pace && !result.steps.empty() && result.steps[0].device_launched_ns;
  if (traced && (!result.device_time || result.device_time->source.empty())) {
    DeviceTime& time = result.device_time ? *result.device_time : result.device_time.emplace();
    time.source = "trace";
    for (const StepLedger& step : result.steps) {
      time.samples_ns.push_back(static_cast<double>(*step.device_launched_ns) /
                                static_cast<double>(result.calls_per_sample));
    }
  }
  if (result.device_time) result.device_time->summarize();
}

void keep_trace(Trace trace, Result& result) {
  trace.quality = result.quality;
  trace.calls_per_step = result.calls_per_sample;
  trace.marks = std::vector<Mark>{};  // these two only feed the analyses of ops
  trace.activity.reset();
  result.trace = std::make_shared<const Trace>(std::move(trace));
}

}  // namespace

Result figures_of_steps(Measurement measurement) {
  Result result{std::move(static_cast<Facts&>(measurement))};
  // NOLINTBEGIN(bugprone-use-after-move): only the facts were moved
  std::optional<Trace>& trace = measurement.trace;
  if (measurement.order == SampleOrder::from_first_call)
    cut_off_warmup(measurement.precision, result);
  if (measurement.order != SampleOrder::in_turns && result.calls_per_sample == 1)
    result.periodic_costs = as_costs(recurrences_in(result));
  if (measurement.latency) result.latency.emplace();
  Replayed replayed;
  if (trace) {
    std::ranges::stable_sort(trace->marks, {}, &Mark::time_ns);
    add_traced_pass(measurement, result);
    if (result.traced_pass && !measurement.samples_are_traced && !measurement.wall_ns)
      replayed = breakdown::replay_steps(*trace, ledger_steps(*trace));
    add_trace_figures(measurement, replayed, result);
  }
  if (measurement.wall_ns) stretch_to_wall(*measurement.wall_ns, result);

  result.stats = summary_of(result);
  complete_device_time(result);
  if (measurement.wall_ns) {
    result.stats.median_ci_ns.reset();  // one figure, repeated, is no evidence
  } else if (measurement.order == SampleOrder::after_warmup) {
    judge_warmup(measurement.precision, result);
  }
  allow_for_drift(result);
  explain_first_call(trace ? &*trace : nullptr, result);
  if (measurement.items && result.stats.mean_ns > 0) {
    // Counted items are those of all the samples, and so must the time be.
    const bool counted = measurement.counted_items.unit != nullptr;
    const Items items = items_of(measurement.counted_items, *measurement.items);
    const double step_ns = counted ? result.stats.mean_ns : mean_of_whole_periods(result);
    result.throughput = {items.per_step * 1e9 / step_ns, items.unit};
  }

  const TokenSeries tokens = measurement.latency && measurement.latency->load
                                 ? token_series(*measurement.latency->load)
                             : trace ? token_series(*trace)
                                     : TokenSeries{};
  result.tokens = token_figures(tokens);
  if (const auto& latency = measurement.latency) {
    if (latency->load) add_load_trace(measurement, result);
    add_latency_figures(*latency, measurement.items.value_or(Items{}), tokens, result);
  }
  if (trace) {
    const auto correction =
        breakdown::add_breakdown(*trace, std::move(replayed), measurement.peaks, result);
    attribution::add_attribution(measurement, correction, result);
  }
  if (trace && measurement.keep_trace) keep_trace(std::move(*trace), result);
  result.quality.insert(measurement.quality.begin(), measurement.quality.end());
  // NOLINTEND(bugprone-use-after-move)
  return result;
}

}  // namespace stepbench
