#pragma once

#include <cstdint>
#include <exception>
#include <memory>

#include "stepbench/harness/loop/loop_options.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// Measures a loop that the user's own code runs. The steps in the window are traced, and give the
/// ledger. The step time comes from the same number of untraced steps just before the window,
/// or after it where there is no room before. No other run can start until it has finished. Use it
/// from one thread. In a forked child it does nothing.
class LoopProfiler {
 public:
  /// Starts paused. Throws InputError for a bad window.
  explicit LoopProfiler(LoopOptions options);
  LoopProfiler(const LoopProfiler&) = delete;
  LoopProfiler& operator=(const LoopProfiler&) = delete;
  ~LoopProfiler();

  /// Says how many steps the whole loop has, so that an automatic window stays within them.
  void expect_steps(std::int64_t total);

  /// Time counts for the current step from now on.
  void resume();
  /// Time stops counting. The step goes on at the next `resume`.
  void pause();
  /// Pauses, and forgets what the current step has had so far.
  void discard();
  /// Ends the current step and, unless that closes the window, begins the next. Does nothing while
  /// paused.
  void step();

  bool paused() const;
  /// Whether it has seen every step that it needs.
  bool window_closed() const;
  /// Whether this step or the next is timed. Unless the loop `runs_ahead`, queued work must then be
  /// complete before `step`.
  bool timing() const;
  /// Whether the loop uses a device, and is timed at loop pace.
  bool runs_ahead();

  /// The result of the whole steps so far. Once only. If the loop has failed, `error` says why, and
  /// the result is incomplete.
  Result finish(const std::exception_ptr& error = nullptr);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace stepbench
