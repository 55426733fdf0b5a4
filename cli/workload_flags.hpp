#pragma once

#include "stepbench/cli/command.hpp"
#include "stepbench/harness/workload_request.hpp"

namespace stepbench::cli {

/// --workload, --set, --config, and the common parameters' own flags.
Flags workload_flags();

/// The workload that --workload names, with the values of --set and of the parameters' own flags.
/// The last value of each parameter wins. Throws InputError if no workload is named.
WorkloadRequest request_of(const Arguments& arguments);

}  // namespace stepbench::cli
