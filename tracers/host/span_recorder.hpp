#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "stepbench/trace/trace.hpp"

namespace stepbench {

namespace host {
class TickClock;
}

/// Collects the spans of every thread in the process. Only one can exist at a time; a second throws
/// Error. It starts paused, and is used from one thread.
class SpanRecorder {
 public:
  /// Keeps at most about `capacity` spans, and counts the rest as dropped.
  explicit SpanRecorder(std::size_t capacity);
  SpanRecorder(const SpanRecorder&) = delete;
  SpanRecorder& operator=(const SpanRecorder&) = delete;
  ~SpanRecorder();

  /// A span is recorded if it opens while this is on.
  void set_recording(bool on);

  /// Upkeep that must not happen inside a step: touches the buffer's next pages, and recalibrates
  /// the clock.
  void between_steps(Ns now);

  /// About how many spans it holds.
  std::size_t size() const;

  /// Stops, and moves the spans into `trace`. If any were dropped, counts them as `dropped_spans`
  /// and returns the instant from which the record has holes.
  std::optional<Ns> collect(Trace& trace);

  /// Stops, and forgets the spans.
  void discard();

  /// What recording one span costs on this machine, measured once. No recorder may exist.
  static double span_cost_ns();

 private:
  std::unique_ptr<host::TickClock> clock_;
};

}  // namespace stepbench
