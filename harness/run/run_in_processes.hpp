#pragma once

#include "stepbench/harness/workload_request.hpp"

namespace stepbench {

/// `run` with `options.processes`. `run_here` makes the first run, in this process, and that gives
/// the trace. Each of the others makes `request` in a fresh process, and takes as many samples.
/// `options.on_progress` is called while they are waited for, and may throw to stop the work.
///
/// If a later process fails or Ctrl-C is pressed, the result holds the runs so far and is
/// incomplete.
Result run_in_processes(RunOptions options,
                        const std::function<Result(const RunOptions&)>& run_here,
                        const WorkloadRequest& request);

}  // namespace stepbench
