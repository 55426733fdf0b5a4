#pragma once

#include "stepbench/ledger/breakdown/replayed_steps.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench::breakdown {

/// Divides the traced and the replayed time in no event among the rows, as samples and counters
/// divided it in `result.ledger_ns`. What a framework's profiler cost there comes out of
/// `framework`, where the samples found it.
void share_gap(const Result& result, ReplayedSteps& steps);

}  // namespace stepbench::breakdown
