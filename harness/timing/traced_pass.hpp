#pragma once

#include "stepbench/harness/timing/step_timer.hpp"

namespace stepbench {

/// Runs further steps with `tracers` on, and returns the whole run's trace with their events in it.
/// Sets `result.traced_pass` and the measured `tracing_overhead`. A failure marks the result
/// incomplete, and the trace then holds what there is.
Trace run_traced_pass(StepTimer& timer, Workload& workload, const RunOptions& options,
                      std::span<const std::shared_ptr<Tracer>> tracers, Result& result);

}  // namespace stepbench
