#pragma once

#include <span>

#include "stepbench/ledger/partition.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// Fills in `gaps` and `device_diagnosis`, for a result whose `steps` and `device` are set.
void diagnose(const TraceIndex& index, const Partition& partition, std::span<const Step> steps,
              Result& result);

}  // namespace stepbench
