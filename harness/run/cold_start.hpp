#pragma once

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/workload.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// Starts CUPTI, sets `workload` up and makes its first call, which is the result's one step. In a
/// normal run that call is long past when tracing starts, and with it the loading and compiling of
/// kernels. Call it in a fresh process, and measure nothing there afterwards.
///
/// Throws InputError where there is no GPU, or CUPTI cannot start.
Result trace_cold_start(RunOptions options, Workload& workload);

}  // namespace stepbench
