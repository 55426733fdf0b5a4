#pragma once

#include <filesystem>

#include "stepbench/tracers/formats/readers.hpp"

namespace stepbench {

/// What a file holds, judged by its content whatever its name, compression or encoding.
/// `read_trace` and `read_timings` choose their reader by the same test. This reads the start of
/// the file, so do not call it on a pipe. Throws InputError if the file cannot be read.
FileKind kind_of_file(const std::filesystem::path& path);

}  // namespace stepbench
