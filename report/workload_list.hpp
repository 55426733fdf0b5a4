#pragma once

#include <iosfwd>
#include <vector>

#include "stepbench/harness/registry.hpp"
#include "stepbench/report/terminal/terminal.hpp"

namespace stepbench {

/// Each workload with its parameters, their types and their defaults.
void print(const std::vector<WorkloadSpec>& workloads, std::ostream& out, const Terminal& terminal);
void write_json(const std::vector<WorkloadSpec>& workloads, std::ostream& out);

}  // namespace stepbench
