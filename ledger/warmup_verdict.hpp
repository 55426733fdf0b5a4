#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Up to this call, a warm-up times every one; see `Warmup::stride`.
inline constexpr std::int64_t calls_always_timed = 64;

/// Judges the warm-up from its samples and the measured ones together, and fills in the verdict.
void judge_warmup(Result& result);

/// Completes `result.first_call`: its time over the median, and the evidence for what made it slow.
void explain_first_call(Result& result);

}  // namespace stepbench
