#pragma once

#include <span>

#include "stepbench/ledger/segments.hpp"
#include "stepbench/result/result.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// Adds the devices' work and its launches to the result's device diagnosis. `result` has a ledger
/// for each of `steps`, and `busy` is when any device is busy.
void diagnose_devices(const TraceIndex& index, const Segments& busy, std::span<const Step> steps,
                      Result& result);

}  // namespace stepbench
