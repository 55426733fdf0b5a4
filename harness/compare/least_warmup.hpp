#pragma once

#include <cstdint>
#include <span>

#include "stepbench/result/round.hpp"

namespace stepbench {

/// The calls after which the arms are steady, from the timed warm-ups of two rounds. What is slow
/// in both is the arm's own, and what is slow in only one is the machine's.
std::int64_t least_warmup(std::span<const ArmRecord> first, std::span<const ArmRecord> second);

}  // namespace stepbench
