#pragma once

#include "stepbench/ledger/breakdown/replayed_steps.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench::breakdown {

/// Says what the replay took out and how far it is from the measured step, and why if that is far.
/// The times of `steps` and `fitted` are those of one call.
BreakdownBasis basis_of(const Trace& trace, const ReplayedSteps& steps, const Cells& fitted,
                        const Result& result);

}  // namespace stepbench::breakdown
