#pragma once

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Compares results that were measured apart; ledger/figures/saved_sides.hpp has the method.
Result compare_saved(SavedSides sides, std::optional<double> limit = {});

}  // namespace stepbench
