#pragma once

#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/harness/run_options.hpp"

namespace stepbench::cli {

/// The flags that make up RunOptions.
Flags run_flags();

/// "auto" as nothing, else a whole number.
std::optional<std::int64_t> parse_count(const std::string& text);

/// Checked options for a run of `workload`. Throws InputError.
RunOptions run_options(const Arguments& arguments, const ChosenWorkload& workload);

/// Those of --collect.
Analyses analyses_asked_for(const Arguments& arguments);

}  // namespace stepbench::cli
