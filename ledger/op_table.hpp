#pragma once

#include <span>
#include <vector>

#include "stepbench/result/ledger.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// Sums by name the events that overlap any of `steps`. An event counts in full, even if part of it
/// lies outside. The op with the most self time comes first, and groups come last.
std::vector<Op> op_table(const TraceIndex& index, std::span<const Step> steps);

/// The same for the events on `tracks` only.
std::vector<Op> op_table(const TraceIndex& index, std::span<const Step> steps,
                         std::span<const TrackId> tracks);

}  // namespace stepbench
