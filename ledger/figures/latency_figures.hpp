#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Completes `result.latency`. Where there was a load, its queries become the result's samples.
void add_latency_figures(const LatencyRun& run, const Items& items, Result& result);

/// The percentile of the samples, if there are enough for it.
std::optional<double> percentile_of(const std::vector<double>& samples_ns, double percent);

/// Fills in whether the queries of `load` met the SLO.
Slo judge_slo(Slo slo, const ServedLoad& load, std::int64_t concurrency);

}  // namespace stepbench
