#pragma once

#include "stepbench/cli/detail/command.hpp"
#include "stepbench/harness/gpu/gpu_options.hpp"

namespace stepbench::cli {

/// --cold-start, and the flags that make up GpuOptions.
Flags gpu_flags();

/// Throws InputError for a file that cannot be read or written.
GpuOptions gpu_options(const Arguments& arguments);

}  // namespace stepbench::cli
