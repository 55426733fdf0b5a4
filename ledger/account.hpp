#pragma once

#include <span>

#include "stepbench/result/result.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// The steps that get a ledger: those of the traced pass if there was one, else the measured ones.
std::vector<Step> ledger_steps(const Trace& trace);

/// Fills in what a trace says about `steps`: `steps`, `ledger_ns`, `estimates`, `overlap_ns`,
/// `ops`, `device` and `quality`. Live runs and imported files both come through here.
void account(const TraceIndex& index, std::span<const Step> steps, Result& result);

}  // namespace stepbench
