#pragma once

#include <filesystem>

#include "stepbench/harness/analysis/analyze_options.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// The measurement in a trace file that `path` names. Throws InputError if it holds no timed event.
Measurement import_trace(TraceFile file, const std::filesystem::path& path,
                         const AnalyzeOptions& options);

}  // namespace stepbench
