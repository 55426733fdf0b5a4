#pragma once

#include "stepbench/result/measurement.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// Fills in `collected` for a result that has its ledger, with the analyses that the measurement
/// asks for. The trace's marks must be in order of time.
void analyse_ops(const TraceIndex& index, const Measurement& measurement, Result& result);

}  // namespace stepbench
