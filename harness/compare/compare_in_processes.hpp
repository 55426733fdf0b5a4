#pragma once

#include <vector>

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/harness/workload_request.hpp"

namespace stepbench {

/// `bench compare --vary`: runs a round of paired turns in fresh processes, again and again, for as
/// long as the budget lasts. Each arm has a process of its own, unless all are the same C++
/// workload of this program. A rank of a job cannot start processes that take its place, so it runs
/// one round itself.
///
/// If a later process fails or Ctrl-C is pressed, the result holds the rounds so far and is
/// incomplete.
Result compare_in_processes(CompareOptions options, const std::vector<WorkloadRequest>& arms,
                            const Settings& more_settings = {});

}  // namespace stepbench
