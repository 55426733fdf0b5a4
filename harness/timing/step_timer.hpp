#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <optional>
#include <span>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/timing/cache_evictor.hpp"
#include "stepbench/harness/timing/gpu_watch.hpp"
#include "stepbench/harness/timing/recording.hpp"
#include "stepbench/harness/timing/watchdog.hpp"
#include "stepbench/harness/workload.hpp"
#include "stepbench/support/forks.hpp"
#include "stepbench/tracers/vendor/vendor_tools.hpp"

namespace stepbench {

/// Times steps on the thread that made it, with the light tracers: spans and the OS's counters.
/// Runs, loops, comparisons and latency workers all time their steps with this.
///
/// `time` does a whole step, with a wait at its end; Pacer builds loop pace on `queue`. A caller
/// with a schedule of its own uses the parts instead: `prepare`, `read_counters`, `start`, `call`
/// or its own work, and `stop`.
class StepTimer {
 public:
  /// Where several threads run steps, each has a timer, and the first of them records all spans.
  struct Threads {
    std::size_t count;
    bool first;
  };

  /// Of `options`, the clock, the cold cache, the timeout, the tracing and the GPU's apply. They
  /// must outlive it. No more than `most_steps` are traced at a time.
  explicit StepTimer(const RunOptions& options, Threads threads = {1, true},
                     std::size_t most_steps = SIZE_MAX);
  ~StepTimer();

  /// Runs `calls` calls as one step and returns their mean time. A step that is `traced` enters the
  /// trace, while the cap allows.
  double time(Workload& workload, Phase phase, std::int64_t index, bool traced,
              std::int64_t calls = 1);

  /// Runs `calls` calls as one step, and leaves their work queued. `at_end` is part of the step.
  Step queue(Workload& workload, Phase phase, std::int64_t index, bool traced, std::int64_t calls,
             const std::function<void()>& at_end);

  /// Runs calls that are neither timed nor traced.
  void skip(Workload& workload, std::int64_t calls);

  /// Runs one such call, and describes its result.
  Output probe(Workload& workload);

  /// Calls the workload's `reset`, outside any step. `time`, `skip` and `probe` do that themselves.
  void reset(Workload& workload);

  /// The upkeep before a step. Returns whether it will be traced.
  bool prepare(bool traced);
  /// As shortly before `start` as possible, since the counters run from here.
  void read_counters() {
    if (traced_) log_->begin();
  }
  void start() {
    range_.emplace();
    if (watchdog_) watchdog_->begin_step();
    start_ns_ = now();
  }
  /// One call, with the wait for the work that it queued.
  void call(Workload& workload, bool on_gpu) {
    workload.step();
    workload.wait();
    if (on_gpu) gpu_.wait();
  }
  /// Ends the step, and returns it with its times.
  Step stop(bool on_gpu, Phase phase, std::int64_t index, bool resumed = false) {
    const Ns end_ns = now();
    return log_step({.phase = phase, .index = index, .resumed = resumed}, end_ns, on_gpu);
  }
  /// Instead of `stop`, after a step has thrown.
  void abandon();

  /// Does `work`, which calls the user's code `calls` times, under the timeout. If that code forks
  /// and the child comes back from it, the child ends here: the run is its parent's.
  template <class Work>
  void supervise(std::int64_t calls, Work work) {
    calls_ += calls;
    if (watchdog_) watchdog_->begin_step();
    try {
      work();
    } catch (...) {
      if (home_.forked()) _exit(EXIT_FAILURE);
      abandon();
      throw;
    }
    if (home_.forked()) _exit(EXIT_SUCCESS);
    if (!watchdog_) return;
    watchdog_->end_step();
    watchdog_->check();
  }
  /// Within `supervise` or a step: the timeout starts afresh, for a wait for this many steps.
  void allow_for(std::int64_t steps) {
    if (watchdog_) watchdog_->begin_steps(std::max<std::int64_t>(steps, 1));
  }
  /// All those that `supervise` has seen.
  std::int64_t calls() const { return calls_; }

  /// Spans are recorded from a traced `prepare` on. This starts or stops that at another moment.
  void record_spans(bool on);
  /// Whether the instants of context switches are recorded, as they are at first.
  void watch_switches(bool on);
  /// Whether the steps so far have used more than this share of the trace cap.
  bool used_more_than(double share) const;
  std::size_t steps_logged() const { return log_ ? log_->steps().size() : 0; }
  /// Forgets the traced steps after the first `count`.
  void keep_steps(std::size_t count);
  /// Adds what was recorded so far, also by the timers of `others`, to `earlier`, and starts
  /// afresh.
  Trace take_trace(Trace earlier = {}, std::span<StepTimer* const> others = {});
  /// Starts afresh without it.
  void discard_trace();
  /// What the OS counted for the latest traced step.
  std::optional<OsUsage> last_usage() const;
  /// What recording one span costs; 0 with tracing off.
  double span_cost_ns() const { return span_cost_ns_; }

  /// The items and tokens that the latest step reported.
  const ItemCount& last_items() const { return items_; }
  const TokenCount& last_tokens() const { return tokens_; }

  /// Reports progress, if it is due.
  void progress(const Progress& state);

  GpuWatch& gpu() { return gpu_; }
  Ns now() const { return clock_(); }

 private:
  Step log_step(Step step, Ns end_ns, bool on_gpu);

  const RunOptions& options_;
  Ns (*clock_)();
  TraceBudget budget_;
  GpuWatch gpu_{options_};
  std::optional<SpanRecorder> spans_;
  std::optional<StepLog> log_;
  std::optional<CacheEvictor> evictor_;
  std::optional<vendor::StepRange> range_;
  std::optional<Watchdog> watchdog_;
  HomeProcess home_;
  std::int64_t calls_ = 0;
  double span_cost_ns_ = 0;
  ItemCount items_;
  TokenCount tokens_;
  bool traced_ = false;
  Ns start_ns_ = 0;
  Ns last_end_ns_;
  Ns next_progress_ns_;
};

/// Sets the workload up. Ctrl-C meanwhile has its usual effect, at once.
void set_up(Workload& workload, const RunOptions& options);

/// How many calls to time together, so that reading the clock adds about 0.1% to a step of
/// `step_ns`. It is 1 if the clock adds under 1% anyway.
std::int64_t calls_for_clock(double step_ns);

}  // namespace stepbench
