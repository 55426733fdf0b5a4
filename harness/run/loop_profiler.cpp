#include "stepbench/harness/run/loop_profiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/ops/analyse_ops.hpp"
#include "stepbench/ledger/pauses.hpp"
#include "stepbench/ledger/warmup_verdict.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/collect/collectors.hpp"

namespace stepbench {
namespace {

constexpr std::int64_t never_measured = 2;  // a loop's first steps compile and fill caches
constexpr std::int64_t fewest_measured = 5;

std::int64_t first_measured(const LoopOptions& options) {
  const auto [first, last] = options.window;
  const auto most = static_cast<std::int64_t>(TraceBudget{options.trace_cap_bytes}.steps / 4);
  if (first < 0 || last < first || last - first >= most) {
    throw InputError(fmt::format(
        "steps {} to {}: expected 0 <= first <= last, and at most {} steps", first, last, most));
  }
  return std::max(never_measured, first - 1 - std::max(last - first + 1, fewest_measured));
}

// A step that was paused is several pieces in the trace, and one step in the result.
void join_pieces(std::vector<StepLedger>& pieces) {
  std::vector<StepLedger> steps;
  for (const StepLedger& piece : pieces) {
    if (steps.empty() || steps.back().index != piece.index) {
      steps.push_back(piece);
      continue;
    }
    StepLedger& step = steps.back();
    step.wall_ns += piece.wall_ns;
    accumulate(step.ledger_ns, piece.ledger_ns);
    if (step.device_busy_ns) *step.device_busy_ns += piece.device_busy_ns.value_or(0);
    if (step.os && piece.os) *step.os += *piece.os;
  }
  pieces = std::move(steps);
}

std::vector<double> step_times(const Trace& trace, Phase phase, std::int64_t before) {
  std::vector<double> times;
  std::int64_t previous = -1;
  for (const Step& piece : trace.steps) {
    if (piece.phase != phase || piece.index >= before) continue;
    if (std::exchange(previous, piece.index) != piece.index) times.push_back(0);
    times.back() += static_cast<double>(piece.wall_ns());
  }
  return times;
}

}  // namespace

LoopProfiler::LoopProfiler(LoopOptions options)
    : options_{std::move(options)},
      first_measured_{first_measured(options_)},
      spans_{std::in_place, TraceBudget{options_.trace_cap_bytes}.spans},
      log_{TraceBudget{options_.trace_cap_bytes}.steps} {}

LoopProfiler::~LoopProfiler() {
  Result unused;
  if (spans_) take_trace(unused);
}

// The step just before the window belongs to neither: tracers set themselves up in it.
Phase LoopProfiler::phase_of(std::int64_t index) const {
  if (index >= options_.window.first) return Phase::traced;
  return index >= first_measured_ && index + 1 < options_.window.first ? Phase::measured
                                                                       : Phase::warmup;
}

bool LoopProfiler::recorded(std::int64_t index) const {
  return index < calls_always_timed || index >= first_measured_;
}

void LoopProfiler::resume() {
  if (!paused() || window_closed() || !spans_) return;
  if (std::this_thread::get_id() != thread_) {
    throw Error("a loop's steps must be marked on the thread that started its profiler");
  }
  if (!started_ && index_ + 1 >= options_.window.first) {
    started_.emplace();
    auto tracers = options_.tracers ? options_.tracers() : *started_;
    add_collectors(options_.collect, tracers);
    for (const auto& tracer : tracers) {
      tracer->start();
      started_->push_back(tracer);
    }
  }
  if (recorded(index_)) {
    spans_->set_recording(true);
    spans_->between_steps(now_ns());
    log_.begin();
  }
  vendor::set_collecting(phase_of(index_) == Phase::traced);
  range_.emplace();
  piece_start_ns_ = now_ns();
}

void LoopProfiler::pause() {
  const Ns end = now_ns();
  if (paused()) return;
  const Ns start = *std::exchange(piece_start_ns_, std::nullopt);
  range_.reset();
  spans_->set_recording(false);
  if (!recorded(index_)) return;
  log_.end({.start_ns = start, .end_ns = end, .phase = phase_of(index_), .index = index_});
}

void LoopProfiler::discard() {
  pause();
  while (pieces_before_step_ < log_.steps().size())
    discarded_pieces_.push_back(pieces_before_step_++);
}

void LoopProfiler::step() {
  if (paused()) return;
  pause();
  pieces_before_step_ = log_.steps().size();
  ++index_;
  resume();
}

Trace LoopProfiler::take_trace(Result& result) {
  discard();
  vendor::set_collecting(false);
  Trace trace = assemble_trace(*spans_, std::array{&log_});
  spans_.reset();
  std::size_t position = 0;
  std::erase_if(trace.steps, [&](const Step&) {
    return std::ranges::binary_search(discarded_pieces_, position++);
  });
  for (; started_ && !started_->empty(); started_->pop_back()) {
    try {
      started_->back()->stop(trace);
    } catch (...) {
      mark_incomplete(result, std::current_exception());
    }
  }
  return trace;
}

void LoopProfiler::add_times(Trace& trace, Result& result) const {
  const auto [first, last] = options_.window;
  const std::vector<double> traced = step_times(trace, Phase::traced, index_);
  std::int64_t from = first_measured_;
  if (traced.empty() && index_ <= first_measured_) {
    from = std::min(never_measured, std::max<std::int64_t>(index_ - 1, 0));
    for (Step& step : trace.steps)
      step.phase = step.index >= from ? Phase::measured : Phase::warmup;
  }
  result.samples_ns = step_times(trace, Phase::measured, index_);
  if (!traced.empty()) result.traced_pass = {std::ssize(traced), stats::median(traced)};

  if (!window_closed()) {
    result.notes.push_back(
        fmt::format("The loop ended after {} steps, before its window of {} to {} {}.", index_,
                    first, last, traced.empty() ? "opened" : "closed"));
  }
  if (!traced.empty() && result.samples_ns.size() < 3) {
    from = first;
    result.samples_ns = traced;
    result.notes.emplace_back(
        "The window leaves no room for untraced steps before it, so the step time includes the "
        "tracers' cost. Open it at step 10 or later.");
  } else if (!traced.empty()) {
    result.tracing_overhead = result.traced_pass->median_ns / stats::median(result.samples_ns) - 1;
    result.notes.push_back(fmt::format(
        "The ledger is of steps {} to {}; the step time is of steps {} to {}, untraced.", first,
        index_ - 1, from, first - 2));
  }
  result.warmup.calls = from;
  result.warmup.samples_ns = step_times(trace, Phase::warmup, from);
  if (!trace.steps.empty()) {
    const Step& step = trace.steps.front();
    result.first_call = {.wall_ns = step_times(trace, step.phase, 1).at(0), .os = step.os};
  }
}

Result LoopProfiler::finish() {
  if (!spans_) throw Error("this loop's profiler has finished already");
  Result result = new_result("run", options_.name);
  Trace trace = take_trace(result);
  result.settings["window"] = fmt::format("{},{}", options_.window.first, options_.window.last);
  mark_rank(result);
  result.machine = describe_machine();
  if (result.complete) result.stop_reason = "iters";
  add_times(trace, result);
  result.stats = stats::summarize(result.samples_ns);
  if (result.stats.mean_ns > 0) result.throughput = {1e9 / result.stats.mean_ns, "steps"};

  if (result.complete) account(TraceIndex{trace}, ledger_steps(trace), result);
  join_pieces(result.steps);
  analyse_ops(trace, options_.collect, result);
  result.trace = std::make_shared<const Trace>(std::move(trace));
  find_pauses(*result.trace, result);
  explain_first_call(result);
  if (options_.explain) options_.explain(result);
  add_findings(result);
  return result;
}

}  // namespace stepbench
