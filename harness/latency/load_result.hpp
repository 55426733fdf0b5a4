#pragma once

#include "stepbench/harness/latency/load.hpp"

namespace stepbench {

/// Puts the queries of `record` in place of the samples of `result`, which has its `latency`. Its
/// ledger and trace are replaced too, unless they come from a traced pass.
void take_load(LoadRecord record, const Load& load, const Workload& workload, Result& result);

/// The percentile of the samples, if there are enough.
std::optional<double> percentile_of(const std::vector<double>& samples_ns, double percent);

/// Judges the SLO on the result's samples.
Slo judge_slo(Slo slo, const Result& result);

}  // namespace stepbench
