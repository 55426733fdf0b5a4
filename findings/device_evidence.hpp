#pragma once

// Questions that several rules ask about why a device is idle. Each needs a `device_diagnosis`.

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

/// The time of one step for which the device is idle while the host runs ops, launches or other
/// code. Time in the allocator and in the profiler does not count.
double idle_behind_host_ns(const Result& result);

/// Whether the step is all of a program that a profiler started, with the set-up before any kernel.
bool holds_start_up(const Result& result);

/// The kernels of one step that were launched one by one, and not as part of a CUDA graph.
double single_launches(const Result& result);

/// Whether the step's kernels already run in CUDA graphs, all but a few.
bool runs_in_graphs(const Result& result);

}  // namespace stepbench::rules
