#pragma once

#include <memory>
#include <vector>

#include "stepbench/result/result.hpp"
#include "stepbench/trace/analyses.hpp"

namespace stepbench {

/// Fills in `collected` for a result that has its ledger, and takes the raw material out of the
/// trace. Does nothing without analyses.
void analyse_ops(Trace& trace, const Analyses& analyses, Result& result);

}  // namespace stepbench
