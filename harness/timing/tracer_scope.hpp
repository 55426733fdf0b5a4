#pragma once

#include <memory>
#include <vector>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/timing/gpu_watch.hpp"
#include "stepbench/result/facts.hpp"
#include "stepbench/tracers/calibration.hpp"

namespace stepbench {

using Tracers = std::vector<std::shared_ptr<Tracer>>;

/// All heavy tracers of a traced pass, in the order to start them: CUPTI if `gpu` is not null and
/// has a device, the workload's `own`, and those in tracers.def that `options` ask for.
Tracers choose_tracers(Tracers own, const RunOptions& options, GpuWatch* gpu);

/// Starts heavy tracers, and sees that each is stopped again, the last first.
class TracerScope {
 public:
  TracerScope() = default;
  TracerScope(const TracerScope&) = delete;
  TracerScope& operator=(const TracerScope&) = delete;
  /// Stops those that still run, and drops what they saw.
  ~TracerScope();

  /// Calibrates them all first. If one throws, those before it keep running until `stop`.
  void start(const Tracers& tracers);

  /// Adds what they saw to `trace`. If one fails, the work is marked incomplete, and the steps of
  /// the traced pass are taken out, since their ledgers would lack its events.
  void stop(Trace& trace, Outcome& outcome);

 private:
  struct Running {
    std::shared_ptr<Tracer> tracer;
    TracerCosts costs;
  };

  std::vector<Running> running_;
};

}  // namespace stepbench
