#pragma once

#include <span>
#include <vector>

#include "stepbench/result/gpu_report.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// Sums the device work that `steps` launched by the innermost host span around each launch, the
/// largest sum first. Work that was launched outside any span is left out.
std::vector<LaunchingSpan> launching_spans(const TraceIndex& index, std::span<const Step> steps);

}  // namespace stepbench
