#pragma once

#include "stepbench/tracers/record/range_log.hpp"
#include "stepbench/tracers/record/recording.hpp"

namespace stepbench::record {

/// Adds the closed ranges to `trace`, which must have its `activity` and no tracks yet. Track 0
/// becomes the main thread of `root`.
void add_ranges(const LogContents& log, std::int32_t root, Trace& trace);

/// Chooses the steps and each thread's role, and adds what the kernel saw of the steps' thread.
void finish_recording(const LogContents& log, const std::string& step_name, Recording& recording);

}  // namespace stepbench::record
