#pragma once

#include <vector>

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/harness/workload_request.hpp"

namespace stepbench {

/// `bench compare --vary`: runs a round of paired blocks in one fresh process after another, for as
/// long as the budget lasts. With `stretch_budget`, it goes on for up to a minute to reach ten
/// processes.
///
/// If a later process fails or Ctrl-C is pressed, the result holds the rounds so far and is
/// incomplete.
Result compare_in_processes(const CompareOptions& options, const std::vector<WorkloadRequest>& arms,
                            bool stretch_budget, const Settings& more_settings = {});

}  // namespace stepbench
