#pragma once

#include <span>

#include "stepbench/ledger/segments.hpp"
#include "stepbench/result/diagnosis.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// Sets `launches`, the device time by kernel, call and op, and `syncs`, the waits for the device
/// in the middle of one of `steps`. `busy` is when any device is busy.
void diagnose_launches(const TraceIndex& index, const Segments& busy, std::span<const Step> steps,
                       DeviceDiagnosis& into);

}  // namespace stepbench
