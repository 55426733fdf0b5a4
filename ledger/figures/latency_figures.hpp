#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stepbench/ledger/figures/token_figures.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Completes `result.latency`. Where there was a load, its queries become the result's samples.
void add_latency_figures(const LatencyRun& run, const Items& items, const TokenSeries& tokens,
                         Result& result);

/// The percentile of the samples, if there are enough for it.
std::optional<double> percentile_of(const std::vector<double>& samples_ns, double percent);

/// Fills in whether the queries of `load` met the SLO.
Slo judge_slo(Slo slo, const ServedLoad& load, std::int64_t concurrency);

/// The mean of the queries' times, without those that one pause of the machine held up: the longest
/// on each worker, if it is over ten times the mean of the rest. Needs one time or more.
double mean_without_pause(std::vector<double> times_ns, std::int64_t workers);

/// Whether there was such a pause, and it lasted longer than that.
bool has_pause(const ServedLoad& load, std::int64_t workers, double longer_than_ns);

}  // namespace stepbench
