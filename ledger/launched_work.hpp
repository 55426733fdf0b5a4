#pragma once

#include <span>

#include "stepbench/result/result.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// Gives each step the device work that it launched, wherever that ran, and lists the kernels of
/// each CUDA graph under its launch. `result` has a device diagnosis, and a ledger for each of
/// `steps`. Where the trace does not link work to launches, it does nothing.
void add_launched_work(const TraceIndex& index, std::span<const Step> steps, Result& result);

}  // namespace stepbench
