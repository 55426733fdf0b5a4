#pragma once

#include "stepbench/harness/timing/step_timer.hpp"

namespace stepbench {

/// Times the run's very first call, whichever phase that is, and notes it in `facts.first_call`.
double time_first_call(StepTimer& timer, Workload& workload, Phase phase, bool traced,
                       Facts& facts);

/// Runs the warm-up into `facts.warmup`, which stays usable if a step throws.
void warm_up(StepTimer& timer, Workload& workload, const RunOptions& options, Facts& facts);

}  // namespace stepbench
