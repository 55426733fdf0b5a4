#pragma once

#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/harness/run_options.hpp"

namespace stepbench::cli {

/// The flags of GpuOptions that every process of a run shares.
Flags gpu_flags();

/// --cold-start and --save-cupti, which are for one process alone.
Flags gpu_capture_flags();

/// Throws InputError for a file that cannot be read or written.
GpuOptions gpu_options(const Arguments& arguments);

/// What `bench run --cold-start` does, in place of measuring.
Result cold_start(const Arguments& arguments, const ChosenWorkload& chosen,
                  const RunOptions& options);

}  // namespace stepbench::cli
