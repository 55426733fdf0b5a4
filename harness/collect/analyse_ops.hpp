#pragma once

#include <memory>
#include <vector>

#include "stepbench/harness/result.hpp"
#include "stepbench/tracers/collect/analyses.hpp"
#include "stepbench/tracers/tracer.hpp"

namespace stepbench {

/// Adds to a traced pass's tracers those that `analyses` need.
void add_collectors(const Analyses& analyses, std::vector<std::shared_ptr<Tracer>>& tracers);

/// Fills in `collected` for a result that has its ledger, and takes the raw material out of the
/// trace. Does nothing without analyses.
void analyse_ops(Trace& trace, const Analyses& analyses, Result& result);

}  // namespace stepbench
