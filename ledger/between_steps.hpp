#pragma once

#include <optional>
#include <vector>

#include "stepbench/result/imported.hpp"
#include "stepbench/result/ledger.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// The time that the steps with a ledger leave out: a loop's `pauses`, or the gaps between the
/// steps of the trace file `source`. Nothing where our harness called the steps, since the time
/// between those is its own.
std::optional<BetweenSteps> time_between_steps(const TraceIndex& index,
                                               const std::optional<std::vector<Step>>& pauses,
                                               const std::optional<Imported>& source);

}  // namespace stepbench
