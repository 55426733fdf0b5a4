#pragma once

#include <span>
#include <vector>

#include "stepbench/result/facts.hpp"
#include "stepbench/stats/period.hpp"

namespace stepbench {

/// The measured samples, after the later half of the warm-up where no call lies between them.
std::vector<double> consecutive_samples(const Facts& facts);

/// The recurring costs in `consecutive_samples`, or those that the facts hold already.
std::vector<stats::Recurrence> recurrences_in(const Facts& facts);

std::vector<PeriodicCost> as_costs(std::span<const stats::Recurrence> recurrences);
std::vector<stats::Recurrence> as_recurrences(std::span<const PeriodicCost> costs);

/// The mean of the last whole periods of the samples, or of all if they do not cover one.
double mean_of_whole_periods(const Facts& facts);

}  // namespace stepbench
