#pragma once

#include <span>

#include "stepbench/ledger/partition.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// Divides the run's `unattributed` time among the rows, in proportion to the samples that fell in
/// it, and sets `result.sampling`. Those rows become estimates; each step's own ledger is
/// unchanged. Does nothing for a trace without samples.
void share_samples(const Trace& trace, const Partition& partition, std::span<const Step> steps,
                   Result& result);

}  // namespace stepbench
