#pragma once

#include <span>

#include "stepbench/ledger/partition.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// Divides the run's `unattributed` time among the rows, in proportion to the samples that fell in
/// it, and sets `result.sampling`. Those rows become estimates; each step's own ledger is
/// unchanged. Does nothing for a trace without samples.
///
/// With `ReplayedSteps::stacks_kept`, each function's `step_ns` becomes its total over the replayed
/// steps, which the breakdown then turns into the time of one step.
void share_samples(const Trace& trace, const Partition& partition, std::span<const Step> steps,
                   std::span<const float> stacks_kept, Result& result);

}  // namespace stepbench
