#pragma once

#include <vector>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Joins runs of one workload in fresh processes. Samples, ledgers and ops are those of all; the
/// median's interval is across them. What one process alone can give (the first call, the warm-up,
/// the metrics, the trace) is the first's. Findings are left to `add_findings`.
Result pool_processes(std::vector<Result> runs);

/// Marks `whole` incomplete, for the same reason, if `part` is.
void inherit_incompleteness(const Result& part, Result& whole);

}  // namespace stepbench
