#pragma once

#include "stepbench/harness/timing/pacer.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Ends the timing of a workload whose samples are in `measurement`, and gives that its trace and
/// its GPU report. The trace is `earlier`, with what the timer holds added.
///
/// With `traced_pass`, and at loop pace or with heavy tracers, further steps are first traced. A
/// failure there marks the measurement incomplete, and the trace holds what there is.
void complete_trace(Pacer& pacer, const RunOptions& options, bool traced_pass,
                    Measurement& measurement, Trace earlier = {});

/// Adds the workload's notes, its unit of throughput and, if `with_metrics`, its metrics. Call it
/// when no StepTimer exists any more, since those may come from a run of the workload's own.
void describe(Workload& workload, bool with_metrics, Measurement& measurement);

}  // namespace stepbench
