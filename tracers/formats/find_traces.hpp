#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace stepbench {

struct FoundTraces {
  std::vector<std::filesystem::path> files{};
  std::vector<std::string> notes{};  ///< which captures were passed over
};

/// The trace files that a path stands for: a file itself; a run folder's trace.json; or the traces
/// in or below a folder, one for each rank, and of the latest capture where it holds several.
/// Throws InputError for a folder that holds none.
FoundTraces find_traces(const std::filesystem::path& path);

/// Whether a file is in a folder plugins/profile/RUN.
bool in_tensorboard_profile(const std::filesystem::path& file);

/// The 3 in rank3.json, worker_3.pt.trace.json or rank-3/trace.json.
std::optional<std::int64_t> rank_in_name(const std::filesystem::path& file);

}  // namespace stepbench
