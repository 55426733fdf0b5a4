#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Which files stepbench may replace: those that it wrote, unless they are inputs.
namespace stepbench {

/// Whether a file with one of our names, or an HTML page, begins as ours do. A link never counts.
bool is_own_file(const std::filesystem::path& file);

/// Whether anything has that name, even a broken link.
bool is_taken(const std::filesystem::path& path);

bool is_among(const std::filesystem::path& file, const std::vector<std::filesystem::path>& files);

/// `file`, unless that is somebody else's. Then "stepbench-" goes before its name, as often as
/// needed.
std::filesystem::path own_place_for(std::filesystem::path file);

bool holds_a_run(const std::filesystem::path& folder);

/// Whether its result.json or trace.json is somebody else's. Other commands read those by their
/// names, so unlike the views, they cannot take another.
bool has_foreign_run_file(const std::filesystem::path& folder);

/// The result, the trace and the views of a run in that folder.
std::vector<std::filesystem::path> own_files_in(const std::filesystem::path& folder);

}  // namespace stepbench
