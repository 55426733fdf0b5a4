#include "stepbench/harness/loop/loop_profiler.hpp"

#include <fmt/format.h>

#include <map>
#include <optional>
#include <thread>
#include <utility>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/loop/loop_option_list.hpp"
#include "stepbench/harness/loop/loop_window.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/harness/timing/load_meter.hpp"
#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/harness/timing/tracer_scope.hpp"

namespace stepbench {

class LoopProfiler::Loop {
 public:
  explicit Loop(LoopOptions options)
      : options_{std::move(options)},
        window_{options_.window, options_.trace_cap_bytes},
        timing_{.trace_cap_bytes = options_.trace_cap_bytes,
                .gpu = options_.gpu,
                .collect = options_.collect} {
    validate(timing_);
    timer_.emplace(timing_);
  }

  bool paused() const { return !running_; }
  bool window_closed() const { return window_.closed_at(index_); }
  bool timing() const { return window_.timed(index_) || window_.timed(index_ + 1); }

  void resume() {
    if (running_ || window_closed() || !timer_) return;
    if (std::this_thread::get_id() != thread_) {
      throw Error("a loop's steps must be marked on the thread that started its profiler");
    }
    const Phase phase = window_.phase_of(index_);
    if (phase == Phase::measured && !load_) load_.emplace();
    if (window_.traced_from(index_) && !std::exchange(tracing_, true)) {
      if (load_) other_load_ = load_->other_load();
      scope_.start(choose_tracers(options_.tracers ? options_.tracers() : Tracers{}, timing_,
                                  &timer_->gpu()));
    }
    vendor::set_collecting(phase == Phase::traced);
    timer_->prepare(window_.timed(index_));
    timer_->read_counters();
    running_ = true;
    timer_->start();
  }

  // `wait` is off where the step is about to be thrown away.
  void pause(bool wait) {
    if (!std::exchange(running_, false)) return;
    const bool on_gpu = wait && timing();
    if (on_gpu) timer_->gpu().wait();
    const Step piece = timer_->stop(on_gpu, window_.phase_of(index_), index_, step_ns_.has_value());
    timer_->record_spans(false);
    step_ns_ = step_ns_.value_or(0) + piece.wall_ns();
    if (on_gpu && piece.phase == Phase::measured) timer_->gpu().read_clocks(piece.end_ns);
  }

  void discard() {
    pause(false);
    step_ns_.reset();
    if (timer_) timer_->keep_steps(pieces_of_whole_steps_);
  }

  void step() {
    if (!running_) return;
    pause(true);
    if (window_.timed(index_)) times_ns_[index_] = static_cast<double>(*step_ns_);
    step_ns_.reset();
    pieces_of_whole_steps_ = timer_->steps_logged();
    ++index_;
    resume();
  }

  Result finish() {
    if (!timer_) throw Error("this loop's profiler has finished already");
    discard();
    Measurement measurement = new_measurement("run", options_.name);
    measurement.stop_reason = "iters";
    Trace& trace = measurement.trace.emplace(timer_->take_trace());
    scope_.stop(trace, measurement);
    measurement.gpu = timer_->gpu().report(trace);
    measurement.span_cost_ns = timer_->span_cost_ns();
    timer_.reset();

    measurement.settings = settings_of(options_);
    measurement.settings["window"] =
        fmt::format("{},{}", options_.window.first, options_.window.last);
    mark_rank(measurement.settings);
    measurement.machine = describe_machine();
    measurement.machine->other_load = other_load_;
    measurement.items.emplace();
    measurement.collect = options_.collect;
    window_.add_times(times_ns_, index_, measurement);
    return stepbench::finish(std::move(measurement), options_.explain);
  }

 private:
  LoopOptions options_;
  LoopWindow window_;
  RunOptions timing_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::optional<StepTimer> timer_;  // empty once the profiler has finished
  TracerScope scope_;
  std::optional<LoadMeter> load_;
  std::optional<double> other_load_;
  std::map<std::int64_t, double> times_ns_;  // of the whole steps that were timed, by index
  std::int64_t index_ = 0;
  std::optional<Ns> step_ns_;  // of the current step's pieces so far
  std::size_t pieces_of_whole_steps_ = 0;
  bool running_ = false;
  bool tracing_ = false;
};

LoopProfiler::LoopProfiler(LoopOptions options)
    : loop_{std::make_unique<Loop>(std::move(options))} {}
LoopProfiler::~LoopProfiler() = default;

void LoopProfiler::resume() { loop_->resume(); }
void LoopProfiler::pause() { loop_->pause(true); }
void LoopProfiler::discard() { loop_->discard(); }
void LoopProfiler::step() { loop_->step(); }
bool LoopProfiler::paused() const { return loop_->paused(); }
bool LoopProfiler::window_closed() const { return loop_->window_closed(); }
bool LoopProfiler::timing() const { return loop_->timing(); }
Result LoopProfiler::finish() { return loop_->finish(); }

}  // namespace stepbench
