#pragma once

#include <vector>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Merges one or more runs of the same work from separate processes. Each field follows the rule
/// in its list, and the median's interval is taken across the processes. The findings still have to
/// be drawn again.
Result merge(std::vector<Result> runs);

/// Adds more of a device's readings, by the rules of its fields.
GpuDevice merge(const GpuDevice& device, const GpuDevice& more);

}  // namespace stepbench
