#pragma once

#include <span>
#include <vector>

#include "stepbench/result/ledger.hpp"

namespace stepbench {

/// Moves time in the run's `ledger` from `unattributed` to `wait` and `preempted`, on the evidence
/// of each step's OS counters. Counters say how long a thread was off the CPU but not when, so the
/// result is an estimate, and the steps' own ledgers stay as they are.
std::vector<RowEstimate> estimate_off_cpu(std::span<const StepLedger> steps, Ledger& ledger);

}  // namespace stepbench
