#pragma once

#include "stepbench/cli/command.hpp"
#include "stepbench/harness/registry.hpp"

namespace stepbench::cli {

/// --workload, --set, --config, and the common parameters' own flags.
Flags workload_flags();

/// The values of --set and of the parameters' own flags; the last of each name wins.
Assignments assignments_of(const Arguments& arguments);

struct ChosenWorkload {
  WorkloadSpec spec;
  Parameters parameters;
};

/// Finds the workload and checks its parameters, without making it. Throws InputError.
ChosenWorkload choose_workload(const Arguments& arguments);

}  // namespace stepbench::cli
