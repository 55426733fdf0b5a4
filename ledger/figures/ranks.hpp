#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// The figures of the slowest rank, with all ranks and their stragglers beside them.
Result figures_of_parts(Ranks ranks);

/// A note that names the ranks which are not among the sorted `present`, or "" if none is missing.
std::string missing_ranks(std::span<const std::int64_t> present,
                          std::optional<std::int64_t> world_size);

}  // namespace stepbench
