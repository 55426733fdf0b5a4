#pragma once

#include <cstdint>
#include <vector>

#include <algorithm>
#include "stepbench/tracers/os/switch_log.hpp"
#include "stepbench/tracers/os/thread_counters.hpp"

namespace stepbench {

/// The traced steps of one thread, with what the operating system saw of each. It is made and
/// written on that thread, outside the steps' own time.
class StepLog {
 public:
  /// Keeps at most `capacity` steps, and a few context switches for each.
  explicit StepLog(std::size_t capacity);

  bool full() const { return steps_.size() >= capacity_; }
  const std::vector<Step>& steps() const { return steps_; }

  /// Forgets the steps after the first `count`.
  void keep(std::size_t count) { steps_.resize(std::min(count, steps_.size())); }
  void watch_switches(bool on) { switches_.set_watching(on); }

  /// Just before a step's start is read.
  void begin();
  /// Just after its end is read.
  void end(Step step);

  /// Gives the thread its track in `trace`, and moves the steps there, out of order.
  /// Returns whether every context switch in them is known.
  bool move_to(Trace& trace, std::string track_name);

 private:
  std::size_t capacity_;
  std::int64_t thread_id_;
  std::vector<Step> steps_;
  SwitchLog switches_;
  ThreadCounters counters_;
  bool counting_ = true;
};

}  // namespace stepbench
