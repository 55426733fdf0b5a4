#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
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

/// The traces below `folder` that may be further ranks of the job whose traces `find_traces` has
/// `taken`: those in deeper folders, and in other TensorBoard folders. Only their content can tell.
std::vector<std::filesystem::path> find_other_traces(const std::filesystem::path& folder,
                                                     std::span<const std::filesystem::path> taken);

/// The path without a final .gz or .zst.
std::filesystem::path without_compression(const std::filesystem::path& file);

/// Whether a file is in a folder plugins/profile/RUN.
bool in_tensorboard_profile(const std::filesystem::path& file);

/// The number that follows one of `words` in `text`, in any case: the 3 in "Rank-3".
std::optional<std::int64_t> number_after(std::initializer_list<std::string_view> words,
                                         std::string_view text);

/// The 3 in rank3.json, worker_3.pt.trace.json, 17-TP-3.trace.json, rank-3/trace.json or
/// host3/plugins/profile/RUN/trace.json, or in the profiler_info_3.json of Ascend's folder.
std::optional<std::int64_t> rank_in_name(const std::filesystem::path& file);

}  // namespace stepbench
