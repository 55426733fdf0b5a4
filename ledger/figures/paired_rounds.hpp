#pragma once

#include "stepbench/result/round.hpp"

namespace stepbench {

/// Merges each arm's rounds, and compares every further arm with the first.
Result figures_of_parts(Rounds all);

}  // namespace stepbench
