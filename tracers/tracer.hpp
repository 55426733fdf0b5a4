#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench {

class Tracer;

/// What it takes to measure a tracer's cost for each event, away from the user's program.
struct Calibration {
  std::shared_ptr<Tracer> tracer{};  ///< a second one of the same kind, to watch the programs
  /// Each should give about a hundred events or more, and do next to no work in them. Two programs,
  /// one of ops and one of the framework's own calls, give each of those kinds its own cost.
  std::vector<std::function<void()>> programs{};
};

/// What a tracer adds for each of its events. Their `tracer` and `names` are not set.
struct TracerCosts {
  EventCost op{};
  EventCost other{};   ///< a framework's own call, a wait or an annotation
  EventCost launch{};  ///< a call that queues work on a device
};

/// A source of events that slows the step, such as CUPTI or a framework's profiler. It runs only in
/// the traced pass, after the measured steps. Both calls come from the steps' thread.
class Tracer {
 public:
  virtual ~Tracer() = default;

  /// Called before `start` if the `hpc` analysis is on. The tracer should then add each op's
  /// operations and bytes to the trace's `marks`.
  virtual void want_op_sizes() {}

  /// For reports, such as "CUPTI".
  virtual std::string name() const { return "another tracer"; }

  /// Asked for once, before `start`. Without one, the tracer's cost is not taken out of the rows.
  virtual Calibration calibration() { return {}; }

  /// Asked for after `calibration`, with the costs that it gave: what tracing the device adds to
  /// each call that queues work on it.
  virtual EventCost launch_cost(const TracerCosts& /*on_host*/) { return {}; }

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
