#pragma once

// How far the place of an arm's data in memory may bias its time, as a share. More turns in one
// process do not average that out. docs/comparisons.md has the measurements behind the figures.

#include <functional>
#include <vector>

#include "stepbench/harness/workload.hpp"

namespace stepbench {

/// For an arm that has blocks of memory that the other lacks, where little else is known.
inline constexpr double usual_layout_bias = 0.07;

/// From the memory that only one of two arms uses. The more of it a step streams through, the more
/// its alignment and its pages matter. 0 where the arms share all of theirs.
double bias_from_buffers(std::vector<Buffer> first, double first_step_ns,
                         std::vector<Buffer> second, double second_step_ns);

/// For a step whose memory is unknown: placement cannot cost it much more than losing the caches
/// does. Makes nine calls.
double bias_from_cold_calls(const std::function<double()>& time_call,
                            const std::function<void()>& evict_caches);

}  // namespace stepbench
