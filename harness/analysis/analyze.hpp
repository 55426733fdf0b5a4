#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <vector>

#include "stepbench/result/result.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"

namespace stepbench {

struct AnalyzeOptions {
  ReadOptions read{};
  /// The user's own timing of one step. What the trace does not cover becomes a gap of its own.
  std::optional<std::chrono::nanoseconds> wall{};
  /// How many ranks are read at once; 0 for one on each CPU.
  std::int64_t jobs = 0;
  /// Whether the result holds a trace, to save. A job's is that of the rank that it shows.
  bool keep_trace = true;
};

/// The steps, statistics, ledger, ops and findings of a trace that was read already. `path` names
/// it. Throws InputError if it holds no timed event.
Result analyze(TraceFile file, const std::filesystem::path& path,
               const AnalyzeOptions& options = {});

/// The same for trace files, run folders, TensorBoard log folders or folders of per-rank traces.
/// Several traces give `ranks` and `stragglers`, around the figures of the slowest rank.
Result analyze(const std::vector<std::filesystem::path>& paths, const AnalyzeOptions& options = {});

}  // namespace stepbench
