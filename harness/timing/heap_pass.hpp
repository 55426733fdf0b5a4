#pragma once

#include <span>

#include "stepbench/harness/timing/step_timer.hpp"

namespace stepbench {

/// Runs further steps with only the allocation hooks on. A framework's profiler keeps its events on
/// the heap, which would pass for a leak.
HeapUse watch_heap(StepTimer& timer, Workload& workload, const RunOptions& options);

/// Sets `growth_bytes_per_step` and `growing` from the heap's size after each step.
void judge_growth(std::span<const std::int64_t> sizes, HeapUse& heap);

}  // namespace stepbench
