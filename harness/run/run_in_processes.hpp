#pragma once

#include "stepbench/harness/workload_request.hpp"

namespace stepbench {

/// `run` with `options.processes`. The first run is of `workload`, in this process, and gives the
/// trace. Each of the others makes `request` in a fresh process, and takes as many samples.
///
/// If a later process fails or Ctrl-C is pressed, the result holds the runs so far and is
/// incomplete.
Result run_in_processes(RunOptions options, Workload& workload, const WorkloadRequest& request);

}  // namespace stepbench
