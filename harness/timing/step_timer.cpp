#include "stepbench/harness/timing/step_timer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "stepbench/harness/machine.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {

StepTimer::StepTimer(const RunOptions& options, Threads threads, std::size_t most_steps)
    : options_{options}, clock_{options.clock}, budget_{options.trace_cap_bytes, most_steps} {
  if (options.cold_cache) evictor_.emplace(describe_machine().last_level_cache_bytes);
  if (threads.count > 1) budget_.steps = budget_.steps / threads.count + 1;
  if (options.trace && threads.first) {
    span_cost_ns_ =
        SpanRecorder::span_cost_ns();  // can only be measured while there is no recorder
    spans_.emplace(budget_.spans);
  }
  if (options.trace) log_.emplace(budget_.steps);
  if (options.timeout) watchdog_.emplace(*options.timeout);
  set_runs_steps(true);
  take_step_notes();
  last_end_ns_ = now();
  next_progress_ns_ = last_end_ns_ + 500'000'000;
}

StepTimer::~StepTimer() {
  abandon();
  set_runs_steps(false);
  vendor::set_collecting(false);
}

double StepTimer::time(Workload& workload, Phase phase, std::int64_t index, bool traced,
                       std::int64_t calls) {
  reset(workload);
  vendor::set_collecting(phase == Phase::measured);
  const bool on_gpu = workload.may_use_gpu();
  prepare(traced);
  Step step;
  supervise(calls, [&] {
    read_counters();
    now();  // system calls leave the clock's code out of the cache; a short step would pay for that
    start();
    for (std::int64_t i = 0; i < calls; ++i) call(workload, on_gpu);
    step = stop(on_gpu, phase, index);
  });
  if (on_gpu) gpu_.learn(workload, step.wall_ns() / calls);
  if (on_gpu && phase == Phase::measured) gpu_.read_gauges(step.end_ns);
  return static_cast<double>(step.wall_ns()) / static_cast<double>(calls);
}

Step StepTimer::queue(Workload& workload, Phase phase, std::int64_t index, bool traced,
                      std::int64_t calls, const std::function<void()>& at_end) {
  gpu_.follow(&workload);
  vendor::set_collecting(phase == Phase::measured);
  prepare(traced);
  Step step;
  supervise(calls, [&] {
    read_counters();
    start();
    for (std::int64_t i = 0; i < calls; ++i) workload.queue_step();
    if (!home_.forked()) at_end();
    step = stop(false, phase, index);
  });
  return step;
}

void StepTimer::skip(Workload& workload, std::int64_t calls) {
  vendor::set_collecting(false);
  if (calls > 0) record_spans(false);
  for (std::int64_t i = 0; i < calls; ++i) {
    reset(workload);
    supervise(1, [&] { call(workload, workload.may_use_gpu()); });
  }
  take_step_notes();
}

Output StepTimer::probe(Workload& workload) {
  skip(workload, 0);
  record_spans(false);
  reset(workload);
  Output output;
  const Ns start_ns = now();
  supervise(1, [&] {
    output = workload.step_with_output();
    if (workload.may_use_gpu() && !gpu_.wait_for_new_devices()) gpu_.wait();
  });
  tokens_ = take_step_notes().tokens;
  if (workload.may_use_gpu()) gpu_.learn(workload, now() - start_ns);
  return output;
}

void StepTimer::reset(Workload& workload) {
  gpu_.follow(&workload);
  if (!workload.resets()) return;
  vendor::set_collecting(false);
  record_spans(false);
  supervise(0, [&] {
    workload.reset();
    if (workload.resets() && workload.may_use_gpu()) gpu_.wait_after_reset();
  });
  take_step_notes();
}

bool StepTimer::prepare(bool traced) {
  traced_ = traced && log_ && !log_->full();
  if (evictor_) evictor_->evict();
  gpu_.flush_l2();
  record_spans(traced_);
  if (traced_ && spans_) spans_->between_steps(last_end_ns_);
  return traced_;
}

Step StepTimer::log_step(Step step, Ns end_ns, bool on_gpu) {
  step.start_ns = start_ns_;
  step.end_ns = last_end_ns_ = on_gpu && gpu_.wait_for_new_devices() ? now() : end_ns;
  abandon();
  if (home_.forked()) return step;  // a child has no access to the kernel's buffers
  const StepNotes notes = take_step_notes();
  items_ = notes.items;
  tokens_ = notes.tokens;
  // A GPU works on during that time, so it does belong to the step there.
  if (!gpu_.in_use()) step.end_ns = std::max(step.end_ns - notes.left_out_ns, start_ns_);
  if (traced_) log_->end(step);
  return step;
}

void StepTimer::abandon() {
  range_.reset();
  if (watchdog_) watchdog_->end_step();
}

void StepTimer::record_spans(bool on) {
  if (spans_) spans_->set_recording(on);
}

void StepTimer::keep_steps(std::size_t count) {
  if (log_) log_->keep(count);
}

bool StepTimer::used_more_than(double share) const {
  return spans_ &&
         (static_cast<double>(spans_->size()) > share * static_cast<double>(budget_.spans) ||
          static_cast<double>(log_->steps().size()) > share * static_cast<double>(budget_.steps));
}

void StepTimer::watch_switches(bool on) {
  if (log_) log_->watch_switches(on);
}

Trace StepTimer::take_trace(Trace earlier, std::span<StepTimer* const> others) {
  if (!spans_) return earlier;
  // Spans stopped when this thread's log was full, so the others' later steps have none.
  const Ns last_ns = log_->full() ? log_->steps().back().end_ns : std::numeric_limits<Ns>::max();
  std::vector<StepLog*> logs{&*log_};
  for (StepTimer* other : others) logs.push_back(&*other->log_);
  assemble_trace(*spans_, logs, earlier);
  std::erase_if(earlier.steps, [&](const Step& step) { return step.end_ns > last_ns; });
  log_.emplace(budget_.steps);
  return earlier;
}

void StepTimer::discard_trace() {
  if (!spans_) return;
  spans_->discard();
  log_.emplace(budget_.steps);
}

std::optional<OsUsage> StepTimer::last_usage() const {
  return log_ && !log_->steps().empty() ? log_->steps().back().os : std::nullopt;
}

void StepTimer::progress(const Progress& state) {
  if (!options_.on_progress || last_end_ns_ < next_progress_ns_) return;
  next_progress_ns_ = last_end_ns_ + 250'000'000;
  options_.on_progress(state);
}

void set_up(Workload& workload, const RunOptions& options) {
  const Unguarded unguarded;
  workload.use_gpu_options(options.gpu);
  workload.set_up();
}

std::int64_t calls_for_clock(double step_ns) {
  const auto clock = static_cast<double>(clock_cost_ns());
  if (step_ns >= 100 * clock) return 1;
  // `step_ns` includes one reading of the clock. Round to a power of ten, so that separate
  // processes choose the same count.
  const double calls = 1000 * clock / std::max(step_ns - clock, clock / 10);
  return std::llround(std::pow(10, std::round(std::log10(calls))));
}

}  // namespace stepbench
