#pragma once

#include "stepbench/result/result.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// Names what made each of `result.set_apart` slow, where the trace shows it. The trace has such a
/// step as a warm-up step, so this also corrects its phase in `result.compiles`.
void explain_steps_apart(const TraceIndex& index, Result& result);

}  // namespace stepbench
