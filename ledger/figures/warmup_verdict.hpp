#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Judges the warm-up from its samples and the measured ones together, and fills in the verdict.
void judge_warmup(Result& result);

/// For samples that start at the first call: moves those before the steady state to the warm-up,
/// and fills in the verdict. If there is no steady state, all stay samples.
void cut_off_warmup(Result& result);

/// Completes `result.first_call`: its time over the median, and the evidence for what made it slow.
/// `trace` may be null.
void explain_first_call(const Trace* trace, Result& result);

}  // namespace stepbench
