#pragma once

#include "stepbench/harness/analysis/analyze_options.hpp"
#include "stepbench/harness/analysis/whatif.hpp"
#include "stepbench/harness/options/option.hpp"
#include "stepbench/tracers/formats/timings/timings.hpp"
#include "stepbench/tracers/record/recorder.hpp"

namespace stepbench {

/// Those of `bench analyze`.
Options options_of(AnalyzeOptions& options);

/// Those of `bench whatif`, but for its changes.
Options options_of(WhatIfOptions& options);

/// Those of `bench record`.
Options options_of(RecordOptions& options);

/// How `bench stats` and `bench compare` read someone else's timings.
Options options_of(TimingsOptions& options);

}  // namespace stepbench
