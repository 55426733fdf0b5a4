#pragma once

#include <filesystem>
#include <vector>

#include "stepbench/harness/analysis/analyze_options.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// As `analyze`, but without predictions. The result keeps what they need: its trace, or a few
/// steps of each rank's.
Result analyze_traces(const std::vector<std::filesystem::path>& paths,
                      const AnalyzeOptions& options);

}  // namespace stepbench
