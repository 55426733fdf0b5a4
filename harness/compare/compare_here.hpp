#pragma once

#include <vector>

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/harness/workload.hpp"
#include "stepbench/result/measurement.hpp"
#include "stepbench/result/round.hpp"

namespace stepbench {

/// One round in this process, which may be a rank of a job. `parameters` are each workload's.
Rounds round_here(const CompareOptions& options, const std::vector<Workload*>& workloads,
                  std::vector<Settings> parameters = {});

/// Tells the journal, if there is one, what the turns that follow belong to.
void begin_comparison(const Measurement& whole, const std::vector<std::string>& names,
                      Journal* journal);

}  // namespace stepbench
