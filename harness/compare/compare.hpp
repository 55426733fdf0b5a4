#pragma once

#include <concepts>
#include <vector>

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench {

/// Compares each further workload with the first, in shuffled paired blocks within this process.
///
/// Pairing removes the machine's drift. It does not remove the effect of where each arm's code and
/// data lie in memory, which is usually a fraction of a percent and at worst tens. So the interval
/// is widened by up to 25% for arms that have data of their own, and a difference under 1% is never
/// reported as one. `bench compare` averages that effect over many processes.
///
/// Where there are heavy tracers, each arm then gets a traced pass of up to half the budget.
Result compare(const CompareOptions& options, const std::vector<Workload*>& arms);

template <std::invocable First, std::invocable Second>
Result compare(const CompareOptions& options, First&& first, Second&& second) {
  CallableWorkload<First&> a{first};
  CallableWorkload<Second&> b{second};
  return compare(options, {&a, &b});
}

}  // namespace stepbench
