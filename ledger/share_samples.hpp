#pragma once

#include <span>

#include "stepbench/ledger/partition.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// Shares out the run's `unattributed` time by the trace's samples that fell in it, if it has any,
/// and sets `result.sampling`. The rows become estimates; the steps' own ledgers stay as they are.
void share_samples(const Trace& trace, const Partition& partition, std::span<const Step> steps,
                   Result& result);

}  // namespace stepbench
