#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/timing/recording.hpp"
#include "stepbench/result/result.hpp"
#include "stepbench/tracers/vendor/vendor_tools.hpp"

namespace stepbench {

struct LoopOptions {
  std::string name = "loop";
  /// The steps to trace, counted from the loop's first.
  StepWindow window{30, 49};
  std::int64_t trace_cap_bytes = default_trace_cap_bytes;
  /// Gives the heavy tracers, just before the window opens.
  std::function<std::vector<std::shared_ptr<Tracer>>()> tracers{};
  /// Adds to the result before its findings are drawn.
  std::function<void(Result&)> explain{};
  /// Analyses of each op in the window.
  Analyses collect{};
};

/// Measures a loop that its owner runs. The window's steps are the traced pass, and give the
/// ledger. The headline time comes from as many untraced steps just before it, where there are any.
/// Like a run, it excludes other runs until it finishes, and is used from one thread.
class LoopProfiler {
 public:
  /// Starts paused. Throws InputError for a bad window.
  explicit LoopProfiler(LoopOptions options);
  LoopProfiler(const LoopProfiler&) = delete;
  LoopProfiler& operator=(const LoopProfiler&) = delete;
  ~LoopProfiler();

  /// Time counts for the current step from now on.
  void resume();
  /// Time stops counting. The step goes on at the next `resume`.
  void pause();
  /// Pauses, and forgets what the current step has had so far.
  void discard();
  /// Ends the current step and, unless that closes the window, begins the next. Does nothing while
  /// paused.
  void step();

  bool paused() const { return !piece_start_ns_; }
  bool window_closed() const { return index_ > options_.window.last; }
  /// Whether this step or the next is timed, so that queued work must be complete before `step`.
  bool timing() const { return recorded(index_) || recorded(index_ + 1); }

  /// The result of the whole steps so far. Once only.
  Result finish();

 private:
  Phase phase_of(std::int64_t index) const;
  bool recorded(std::int64_t index) const;
  Trace take_trace(Result& result);
  void add_times(Trace& trace, Result& result) const;

  LoopOptions options_;
  std::int64_t first_measured_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::optional<SpanRecorder> spans_;
  StepLog log_;
  std::optional<std::vector<std::shared_ptr<Tracer>>> started_;
  std::int64_t index_ = 0;
  std::optional<Ns> piece_start_ns_;
  std::optional<vendor::StepRange> range_;
  std::size_t pieces_before_step_ = 0;
  std::vector<std::size_t> discarded_pieces_;
};

}  // namespace stepbench
