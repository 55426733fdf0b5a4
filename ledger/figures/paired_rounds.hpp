#pragma once

#include <cstdint>
#include <vector>

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// The median of each block of `block` samples.
std::vector<double> block_medians(stats::Series samples, std::int64_t block);

/// The logarithm of each block's median in `arm` over that in `first`.
std::vector<double> block_log_ratios(stats::Series arm, stats::Series first, std::int64_t block);

/// Merges each arm's rounds, and compares every further arm with the first. A round in a fresh
/// process gives one value of the ratio. A single round in this process gives ten, one for each
/// successive part.
Result figures_of_parts(Rounds all);

}  // namespace stepbench
