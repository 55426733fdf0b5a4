#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

#include "stepbench/tracers/formats/timings_file.hpp"

namespace stepbench {

inline constexpr std::size_t largest_timings_bytes = std::size_t{512} << 20;

/// Reads the content of a file in any timings format of readers.hpp, in any encoding that
/// `decode_text` knows. Returns at least one series; only one that failed can be empty. If the
/// content is wrong or ambiguous, throws InputError with the line and the remedy.
std::vector<Timings> parse_timings(std::string_view bytes, const TimingsOptions& options = {});

/// The same from a file, gzipped or not, a run folder, or standard input for "-".
std::vector<Timings> read_timings(const std::filesystem::path& path,
                                  const TimingsOptions& options = {});

}  // namespace stepbench
