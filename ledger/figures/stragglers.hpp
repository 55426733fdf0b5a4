#pragma once

#include <span>
#include <vector>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// One for each step that two or more of `ranks` have, matched by index. Each has a rank number.
std::vector<Straggler> find_stragglers(std::span<const Result> ranks);

}  // namespace stepbench
