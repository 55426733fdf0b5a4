#pragma once

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// The figures of the slowest rank, with all ranks and their stragglers beside them.
Result figures_of_parts(Ranks ranks);

}  // namespace stepbench
