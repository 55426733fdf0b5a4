#pragma once

#include <vector>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Compares results that were measured apart; ledger/figures/saved_sides.hpp has the method.
Result compare_saved(std::vector<Result> before, std::vector<Result> after);

}  // namespace stepbench
