#pragma once

#include "stepbench/harness/latency/latency_options.hpp"
#include "stepbench/harness/options/option.hpp"

namespace stepbench {

/// Those of `bench latency`.
Options options_of(LatencyOptions& options);

}  // namespace stepbench
