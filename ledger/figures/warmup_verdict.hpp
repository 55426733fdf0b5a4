#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Judges the warm-up from its samples and the measured ones together, and fills in the verdict.
/// A change counts if it moves the figures by more than the share `precision`.
void judge_warmup(double precision, Result& result);

/// For samples that start at the first call: moves those of the warm-up there, and fills in the
/// verdict. If the times never stop falling, all stay samples.
void cut_off_warmup(double precision, Result& result);

/// Widens the median's interval to span a slight drift, and withholds it for a larger one.
void allow_for_drift(Result& result);

/// Completes `result.first_call`: its time over the median, and the evidence for what made it slow.
/// `trace` may be null.
void explain_first_call(const Trace* trace, Result& result);

}  // namespace stepbench
