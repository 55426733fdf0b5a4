#pragma once

#include <span>

#include "stepbench/result/result.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {

/// The steps that get a ledger: those of the traced pass if there was one, else the measured ones.
std::vector<Step> ledger_steps(const Trace& trace);

/// Those of them that count in the result's statistics.
std::vector<Step> counted_steps(const Trace& trace, const Result& result);

/// Fills in what a trace says about `steps`: `steps`, `ledger_ns`, `estimates`, `overlap_ns`,
/// `ops`, `device` and `quality`. Live runs and imported files both come through here.
/// `stacks_kept` is for `share_samples`.
void account(const TraceIndex& index, std::span<const Step> steps, Result& result,
             std::span<const float> stacks_kept = {});

}  // namespace stepbench
