#include "stepbench/harness/timing/step_timer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "stepbench/tracers/vendor/vendor_tools.hpp"

namespace stepbench {

StepTimer::StepTimer(const RunOptions& options, const Machine& machine)
    : options_{options}, budget_{options.trace_cap_bytes} {
  if (options.cold_cache) evictor_.emplace(machine.last_level_cache_bytes);
  if (options.trace) {
    SpanRecorder::span_cost_ns();  // can only be measured while there is no recorder
    spans_.emplace(budget_.spans);
    log_.emplace(budget_.steps);
  }
  last_end_ns_ = now();
  next_progress_ns_ = last_end_ns_ + 500'000'000;
}

StepTimer::~StepTimer() { vendor::set_collecting(false); }

double StepTimer::time(Workload& workload, Phase phase, std::int64_t index, bool traced,
                       std::int64_t calls) {
  traced = traced && log_ && !log_->full();
  if (evictor_) evictor_->evict();
  vendor::set_collecting(phase == Phase::measured);
  if (spans_) spans_->set_recording(traced);
  if (traced) {
    spans_->between_steps(last_end_ns_);
    log_->begin();
  }
  const bool on_gpu = workload.may_use_gpu();
  std::optional<vendor::StepRange> range{std::in_place};
  const auto clock = options_.clock;
  clock();  // system calls leave the clock's code cold, which a short step would pay for

  const Ns start = clock();
  for (std::int64_t call = 0; call < calls; ++call) {
    workload.step();
    workload.wait();
    if (on_gpu) gpu_.wait();
  }
  Ns end = clock();
  if (on_gpu && gpu_.wait_for_new_devices()) end = clock();
  range.reset();

  if (traced) log_->end({.start_ns = start, .end_ns = end, .phase = phase, .index = index});
  if (on_gpu && phase == Phase::measured) gpu_.read_clocks(end);
  last_end_ns_ = end;
  return static_cast<double>(end - start) / static_cast<double>(calls);
}

void StepTimer::skip(Workload& workload, std::int64_t calls) {
  vendor::set_collecting(false);
  if (calls > 0 && spans_) spans_->set_recording(false);
  for (std::int64_t call = 0; call < calls; ++call) {
    workload.step();
    workload.wait();
    if (workload.may_use_gpu()) gpu_.wait();
  }
}

bool StepTimer::used_more_than(double share) const {
  return log_ &&
         (static_cast<double>(spans_->size()) > share * static_cast<double>(budget_.spans) ||
          static_cast<double>(log_->steps().size()) > share * static_cast<double>(budget_.steps));
}

void StepTimer::watch_switches(bool on) {
  if (log_) log_->watch_switches(on);
}

Trace StepTimer::take_trace() {
  if (!log_) return {};
  Trace trace = assemble_trace(*spans_, std::array{&*log_});
  log_.emplace(budget_.steps);
  return trace;
}

std::optional<OsUsage> StepTimer::last_usage() const {
  return log_ && !log_->steps().empty() ? log_->steps().back().os : std::nullopt;
}

void StepTimer::progress(const Progress& state) {
  if (!options_.on_progress || last_end_ns_ < next_progress_ns_) return;
  next_progress_ns_ = last_end_ns_ + 250'000'000;
  options_.on_progress(state);
}

std::int64_t calls_for_clock(double step_ns) {
  const auto clock = static_cast<double>(clock_cost_ns());
  if (step_ns >= 100 * clock) return 1;
  // `step_ns` includes one reading of the clock. Few possible answers let processes agree on one.
  const double calls = 1000 * clock / std::max(step_ns - clock, clock / 10);
  return std::llround(std::pow(10, std::round(std::log10(calls))));
}

}  // namespace stepbench
