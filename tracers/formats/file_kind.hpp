#pragma once

#include <cstdint>
#include <filesystem>

namespace stepbench {

enum class FileKind : std::uint8_t {
  unknown,
  trace,    ///< for `read_trace`
  timings,  ///< for `read_timings`
  result,   ///< a saved result.json, for `load`; `read_timings` takes its samples
};

/// What a file holds, judged by its content whatever its name, compression or encoding.
/// `read_trace` and `read_timings` choose their reader by the same test. This reads the start of
/// the file, so do not call it on a pipe. Throws InputError if the file cannot be read.
FileKind kind_of_file(const std::filesystem::path& path);

}  // namespace stepbench
