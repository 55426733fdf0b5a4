#pragma once

#include <vector>

#include "stepbench/cli/command.hpp"
#include "stepbench/harness/workload_request.hpp"

namespace stepbench::cli {

/// The arms that --vary asks for. Its key is a parameter, or workload, config or program.
/// `commands` are as for `read_config`.
std::vector<WorkloadRequest> arms_of(const Arguments& arguments,
                                     const std::vector<Command>& commands);

/// The --vary that `arms_of` has accepted, as it may be published.
std::string variation_of(const Arguments& arguments);

}  // namespace stepbench::cli
