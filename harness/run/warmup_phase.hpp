#pragma once

#include "stepbench/harness/run/sample_keeper.hpp"

namespace stepbench {

/// Runs the warm-up that `options` ask for, and counts its calls in `warmup`, which is the
/// keeper's.
void warm_up(Pacer& pacer, SampleKeeper& keeper, const RunOptions& options, Warmup& warmup);

}  // namespace stepbench
