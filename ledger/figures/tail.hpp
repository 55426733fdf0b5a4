#pragma once

#include "stepbench/result/measurement.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// Compares the slowest of the trace's steps in `phase` with the typical ones. Where `queries` is
/// not empty, a step's latency includes its query's wait. Nothing for fewer than 20 steps.
std::optional<Tail> explain_tail(const TraceIndex& index, Phase phase,
                                 std::span<const Query> queries = {});

}  // namespace stepbench
