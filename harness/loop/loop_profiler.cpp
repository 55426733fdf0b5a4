#include "stepbench/harness/loop/loop_profiler.hpp"

#include <fmt/format.h>

#include <map>
#include <memory_resource>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/git/git.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/loop/loop_option_list.hpp"
#include "stepbench/harness/loop/loop_pace.hpp"
#include "stepbench/harness/loop/loop_window.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/harness/timing/load_meter.hpp"
#include "stepbench/harness/timing/memory_limit.hpp"
#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/harness/timing/tracer_scope.hpp"

namespace stepbench {
namespace {

// Besides the timed ones, to find periodic costs in.
constexpr std::int64_t steps_remembered = journal::recent_steps;

bool is_automatic(StepWindow window) {
  return window.first == automatic_window.first && window.last == automatic_window.last;
}

}  // namespace

class LoopProfiler::Loop {
 public:
  explicit Loop(LoopOptions options)
      : options_{std::move(options)},
        window_{is_automatic(options_.window) ? StepWindow{30, 49} : options_.window,
                options_.trace_cap_bytes},
        // Each rank would judge its own times, and so trace other steps than the rest.
        may_move_{is_automatic(options_.window) && !current_job()},
        timing_{.precision = options_.precision,
                .trace_cap_bytes = options_.trace_cap_bytes,
                .gpu = options_.gpu,
                .collect = options_.collect,
                .timeout = options_.timeout} {
    timing_.clock = options_.clock;
    validate(timing_);
    timer_.emplace(timing_, StepTimer::Threads{1, true}, window_.steps_to_log());
    pace_.emplace(*timer_, options_, timing_,
                  [this](std::int64_t index, double period_ns) { keep_time(index, period_ns); });
    default_journal_.emplace(options_.journal, options_.name);
    if (options_.journal != nullptr) options_.journal->add_result(Entry::run, Result{outline()});
    note_window();
  }

  void expect_steps(std::int64_t total) { total_steps_ = total; }
  bool forked() const { return home_.forked(); }
  bool paused() const { return !running_ || forked(); }
  bool window_closed() const { return window_.closed_at(index_); }
  bool timing() const { return window_.timed(index_) || window_.timed(index_ + 1); }

  bool runs_ahead() {
    if (!pace_ || forked()) return false;
    const bool known = pace_->pace().has_value();
    pace_->look(index_);
    if (!known && options_.journal != nullptr) options_.journal->add_pace(pace_->pace());
    return pace_->runs_ahead();
  }

  void resume() {
    if (running_ || window_closed() || !timer_ || forked()) return;
    if (std::this_thread::get_id() != thread_) {
      throw Error("a loop's steps must be marked on the thread that started its profiler");
    }
    end_pause();
    const Phase phase = window_.phase_of(index_);
    if (phase == Phase::measured && !load_) load_.emplace();
    if (window_.tracers_on(index_) && !std::exchange(tracing_, true)) {
      if (load_) other_load_ = load_->other_load();
      pace_->finish();  // a tracer cannot see the work that was queued before it started
      scope_.start(choose_tracers(options_.tracers ? options_.tracers() : Tracers{}, timing_,
                                  &timer_->gpu()));
      memory_.emplace();
    }
    timer_->watch_switches(window_.timed(index_));  // it slows each context switch
    vendor::set_collecting(phase == Phase::traced);
    timer_->prepare(window_.timed(index_));
    if (pace_->runs_ahead() && window_.timed(index_)) pace_->begin_piece();
    timer_->read_counters();
    running_ = true;
    timer_->start();
  }

  void pause() {
    if (paused()) return;
    stop_piece(LoopPace::End::pause);
    begin_pause();
  }

  void discard() {
    if (!timer_ || forked()) return;
    stop_piece(LoopPace::End::discard);
    pace_->discard_step();
    step_ns_.reset();
    step_items_ = {};
    timer_->keep_steps(pieces_of_whole_steps_);
    // What is thrown away joins the pause, which then began with the step.
    while (!pauses_.empty() && pauses_.back().index == index_) pauses_.pop_back();
    begin_pause();
    paused_since_ = step_began_ns_;
  }

  void step() {
    if (paused()) return;
    const bool period_follows = stop_piece(LoopPace::End::step);
    remember_step(period_follows);
    pace_->collect();
    bound_window();
    step_items_ = {};
    step_ns_.reset();
    ++index_;
    if (may_move_ && !tracing_ && window_.tracers_on(index_)) wait_for_warmup();
    if (!tracing_ && index_ <= window_.traced().first) make_room_for_window();
    if (tracing_ && !window_.tracers_on(index_) && !window_closed()) {
      pace_->finish();
      stop_tracers();
    }
    pieces_of_whole_steps_ = timer_->steps_logged();
    step_began_ns_.reset();
    resume();
  }

  Result finish(const std::exception_ptr& error) {
    if (!timer_) throw Error("this loop's profiler has finished already");
    if (forked()) throw Error("this loop's profiler belongs to the parent process");
    if (error) mark_incomplete(outcome_, error);
    const std::int64_t steps = end_steps();
    Measurement measurement = outline();
    measurement.stop_reason = "iters";
    if (load_ && !other_load_) other_load_ = load_->other_load();
    stop_tracers();
    inherit_incompleteness(outcome_, measurement);
    Trace& trace = measurement.trace.emplace(std::move(trace_));
    measurement.gpu = timer_->gpu().report(trace);
    measurement.span_cost_ns = timer_->span_cost_ns();
    measurement.pace = pace_->pace();
    pace_.reset();
    timer_.reset();

    measurement.machine->other_load = other_load_;
    measurement.items.emplace();
    measurement.given_peaks = options_.peaks;
    measurement.collect = options_.collect;
    measurement.precision = options_.precision;
    measurement.pauses = std::move(pauses_);
    for (const std::int64_t sampled : window_.add_times(times_ns_, steps, measurement))
      measurement.counted_items.add(items_[sampled], 1);
    if (measurement.pace && measurement.pace->in_blocks())
      measurement.pace->block = std::ssize(measurement.samples_ns);
    Result result = stepbench::finish(std::move(measurement), options_.explain);
    default_journal_.reset();
    return result;
  }

 private:
  Measurement outline() const {
    Measurement measurement = new_measurement("run", options_.name);
    measurement.settings = settings_of(options_);
    measurement.settings["window"] =
        fmt::format("{},{}", window_.traced().first, window_.traced().last);
    mark_rank(measurement.settings);
    measurement.git = git_;
    measurement.machine = describe_machine();
    return measurement;
  }

  void note_window() const {
    if (options_.journal != nullptr) options_.journal->add(Entry::window, window_.state());
  }

  // Returns how many steps have a time. After a fault on the device, the last ones may have none.
  std::int64_t end_steps() {
    try {
      discard();
      if (outcome_.stop_reason != "timeout") pace_->finish();
    } catch (...) {
      mark_incomplete(outcome_, std::current_exception());
    }
    pace_->collect();
    const std::int64_t steps = std::min(index_, pace_->oldest_unknown().value_or(index_));
    times_ns_.erase(times_ns_.lower_bound(steps), times_ns_.end());
    return steps;
  }

  void keep_time(std::int64_t index, double wall_ns) {
    times_ns_[index] = wall_ns;
    if (options_.journal == nullptr) return;
    if (!window_.timed(index)) return options_.journal->add_recent(index, wall_ns);
    options_.journal->extend(Entry::loop_steps, {static_cast<double>(index), wall_ns});
  }

  void remember_step(bool period_follows) {
    if (!period_follows) keep_time(index_, static_cast<double>(*step_ns_));
    if (step_items_.unit != nullptr) items_[index_] = step_items_;
    if (const std::int64_t old = index_ - steps_remembered; old >= 0 && !window_.timed(old)) {
      times_ns_.erase(old);
      items_.erase(old);
    }
  }

  // A window of the usual length is traced whole, however much memory the loop itself takes.
  void bound_window() {
    constexpr std::int64_t usual_length = 100;
    const StepWindow traced = window_.traced();
    if (!tracing_ || index_ < traced.first + usual_length || index_ >= traced.last) return;
    if (!memory_->passed(timer_->now())) return;
    window_.end_at(index_);
    note_window();
  }

  // The steps before the window may keep their spans only while the window does not need the room.
  void make_room_for_window() {
    if (timer_->used_more_than(window_.tracers_on(index_) ? 0.1 : 0.5)) timer_->discard_trace();
  }

  // Returns whether the piece's time is to come from the device.
  bool stop_piece(LoopPace::End end) {
    if (!std::exchange(running_, false)) return false;
    const bool counts = end != LoopPace::End::discard && timing();
    const bool ahead = counts ? runs_ahead() : pace_->runs_ahead();
    const bool marked = ahead && window_.timed(index_);
    if (marked) {
      // The device works on through a pause, so a block must end there.
      pace_->mark(end, end == LoopPace::End::step ? window_.ends_block(index_)
                                                  : window_.phase_of(index_) != Phase::warmup);
    }
    if (counts && !ahead) timer_->gpu().wait();
    const Step piece =
        timer_->stop(counts && !ahead, window_.phase_of(index_), index_, step_ns_.has_value());
    const bool period_follows = marked && pace_->end_piece(piece);
    if (!marked) pace_->interrupt();
    timer_->record_spans(false);
    step_ns_ = step_ns_.value_or(0) + piece.wall_ns();
    step_items_.add(timer_->last_items(), 0);
    if (!step_began_ns_) step_began_ns_ = piece.start_ns;
    if (counts && piece.phase == Phase::measured) timer_->gpu().read_gauges(piece.end_ns);
    return period_follows;
  }

  // Spans are recorded only in a pause that comes with every step. A rare one, such as a whole
  // validation, could fill the trace.
  void begin_pause() {
    paused_since_ = timer_->now();
    timer_->record_spans(window_.timed(index_) && last_paused_step_ >= index_ - 1);
  }

  void end_pause() {
    const std::optional<Ns> since = std::exchange(paused_since_, std::nullopt);
    if (!since) return;
    if (window_.timed(index_))
      pauses_.push_back({.start_ns = *since, .end_ns = timer_->now(), .index = index_});
    last_paused_step_ = index_;
  }

  void wait_for_warmup() {
    pace_->finish();
    if (window_.wait_for_warmup(times_ns_, options_.precision, total_steps_)) load_.reset();
    note_window();
  }

  void stop_tracers() {
    trace_ = timer_->take_trace(std::move(trace_));
    scope_.stop(trace_, outcome_);
    // An entry without names says that the window had no heavy tracer's events.
    if (tracing_ && trace_.costs.empty()) add_costs(trace_, trace_.events.size(), "spans", {});
    tracing_ = false;
  }

  LoopOptions options_;
  std::optional<GitState> git_ = options_.clock == real_clock ? git::state_for() : std::nullopt;
  LoopWindow window_;
  bool may_move_;
  std::optional<std::int64_t> total_steps_;
  RunOptions timing_;
  std::thread::id thread_ = std::this_thread::get_id();
  HomeProcess home_;
  std::optional<DefaultJournal> default_journal_;
  std::optional<MemoryLimit> memory_;
  std::optional<StepTimer> timer_;  // empty once the profiler has finished
  std::optional<LoopPace> pace_;
  TracerScope scope_;
  std::optional<LoadMeter> load_;
  std::optional<double> other_load_;
  Trace trace_;  // up to where the tracers stopped
  Outcome outcome_;
  // A lasting malloc between two steps splits a block that the next step would have reused. That
  // made a PyTorch step 3% slower, so the maps take their nodes from a pool.
  std::pmr::unsynchronized_pool_resource nodes_{{.max_blocks_per_chunk = 1024}};
  LoopTimes times_ns_{&nodes_};
  std::pmr::map<std::int64_t, ItemCount> items_{&nodes_};  // of the steps that reported any
  ItemCount step_items_;
  std::vector<Step> pauses_;
  std::optional<Ns> paused_since_;
  std::int64_t last_paused_step_ = -2;
  std::optional<Ns> step_began_ns_;
  std::int64_t index_ = 0;
  std::optional<Ns> step_ns_;  // of the current step's pieces so far
  std::size_t pieces_of_whole_steps_ = 0;
  bool running_ = false;
  bool tracing_ = false;
};

LoopProfiler::LoopProfiler(LoopOptions options)
    : loop_{std::make_unique<Loop>(std::move(options))} {}

LoopProfiler::~LoopProfiler() {
  if (loop_->forked()) std::ignore = loop_.release();  // its threads and buffers are the parent's
}

void LoopProfiler::expect_steps(std::int64_t total) { loop_->expect_steps(total); }
void LoopProfiler::resume() { loop_->resume(); }
void LoopProfiler::pause() { loop_->pause(); }
void LoopProfiler::discard() { loop_->discard(); }
void LoopProfiler::step() { loop_->step(); }
bool LoopProfiler::paused() const { return loop_->paused(); }
bool LoopProfiler::window_closed() const { return loop_->window_closed(); }
bool LoopProfiler::timing() const { return loop_->timing(); }
bool LoopProfiler::runs_ahead() { return loop_->runs_ahead(); }
Result LoopProfiler::finish(const std::exception_ptr& error) { return loop_->finish(error); }

}  // namespace stepbench
