#pragma once

#include <optional>

#include "stepbench/ledger/breakdown/replayed_steps.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench::breakdown {

/// Sets `breakdown_ns`, `breakdown_basis`, `critical_path`, `thread_use` and each `step_ns`, in a
/// result that has its statistics and the ledger of `trace`. `replayed` holds the ledger's steps if
/// they are a traced pass with untraced steps to compare with. docs/breakdown.md has the method.
std::optional<Correction> add_breakdown(const Trace& trace, std::optional<ReplayedSteps> replayed,
                                        const Peaks& peaks, Result& result);

}  // namespace stepbench::breakdown
