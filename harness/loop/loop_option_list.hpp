#pragma once

#include "stepbench/harness/loop/loop_options.hpp"
#include "stepbench/harness/options/option.hpp"

namespace stepbench {

/// The keywords of Python's Profiler that go straight to the core.
Options options_of(LoopOptions& options);

}  // namespace stepbench
