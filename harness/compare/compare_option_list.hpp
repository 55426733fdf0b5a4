#pragma once

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/harness/options/option.hpp"

namespace stepbench {

/// Those of `bench compare`.
Options options_of(CompareOptions& options);

/// How each arm is timed and traced. Throws InputError for bad options, and in a job.
RunOptions options_for_arms(const CompareOptions& options);

}  // namespace stepbench
