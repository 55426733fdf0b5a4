#pragma once

#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// A source of events that slows the step, such as CUPTI or a framework's profiler. It runs only in
/// the traced pass, after the measured steps. Both calls come from the steps' thread.
class Tracer {
 public:
  virtual ~Tracer() = default;

  /// Called before `start` if the `hpc` analysis is on. The tracer should then add each op's
  /// operations and bytes to the trace's `marks`.
  virtual void want_op_sizes() {}

  virtual void start() = 0;

  /// Stops, and adds what it saw to `trace`, on the clock of `now_ns`. The trace already holds the
  /// steps and the host spans. Marks the rows that it could observe.
  virtual void stop(Trace& trace) = 0;

  /// Whether it records the GPU's work. CUPTI serves one client, so the harness then keeps its own
  /// CUPTI tracer out of the run.
  virtual bool traces_gpu() const { return false; }

  /// How long this tracer needs the traced pass to last, where its length is automatic.
  virtual Ns wanted_ns() const { return 0; }
};

}  // namespace stepbench
