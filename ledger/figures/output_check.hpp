#pragma once

#include "stepbench/result/round.hpp"

namespace stepbench {

/// Fills in the comparison's `outputs` and `outputs_detail`, from what its arms returned.
void check_outputs(const Rounds& all, Comparison& comparison);

}  // namespace stepbench
