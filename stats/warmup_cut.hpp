#pragma once

#include <cstddef>

#include "stepbench/stats/series.hpp"

namespace stepbench::stats {

/// The number of samples at the start that are slower than the level of the last `reference` ones.
/// `logs` holds the logarithms of the times.
std::size_t warmup_cut(Series logs, std::size_t reference);

}  // namespace stepbench::stats
