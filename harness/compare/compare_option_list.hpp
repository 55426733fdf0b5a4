#pragma once

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/harness/options/option.hpp"
#include "stepbench/result/round.hpp"

namespace stepbench {

/// Those of `bench compare`.
Options options_of(CompareOptions& options);

/// How each arm is timed and traced. Throws InputError for bad options.
RunOptions options_for_arms(const CompareOptions& options);

/// What the options ask of the first round. The caller adds how long it is to last.
RoundTask first_round_of(const CompareOptions& options);

}  // namespace stepbench
