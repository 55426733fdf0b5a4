#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <vector>

#include "stepbench/harness/analysis/analyze_options.hpp"
#include "stepbench/result/result.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"

namespace stepbench {

/// The steps, statistics, ledger, ops and findings of a trace that was read already. `path` names
/// it. Throws InputError if it holds no timed event.
Result analyze(TraceFile file, const std::filesystem::path& path,
               const AnalyzeOptions& options = {});

/// The same for trace files, run folders, TensorBoard log folders or folders of per-rank traces.
/// Several traces give `ranks` and `stragglers`, around the figures of the slowest rank.
Result analyze(const std::vector<std::filesystem::path>& paths, const AnalyzeOptions& options = {});

}  // namespace stepbench
