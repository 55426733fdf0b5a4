#pragma once

#include <span>
#include <vector>

#include "stepbench/ledger/partition.hpp"
#include "stepbench/result/diagnosis.hpp"

namespace stepbench {

/// The longest few unattributed stretches of `steps`, whose ledgers are `ledgers`, longest first.
std::vector<Gap> largest_gaps(const Trace& trace, const Partition& partition,
                              std::span<const Step> steps, std::span<const StepLedger> ledgers);

}  // namespace stepbench
