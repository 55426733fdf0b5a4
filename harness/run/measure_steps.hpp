#pragma once

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/workload.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Sets the workload up, warms it up, times its steps and traces further ones. `options` are valid.
/// What `set_up` throws comes through; a later failure marks the measurement incomplete.
Measurement measure_steps(const RunOptions& options, Workload& workload);

}  // namespace stepbench
