#pragma once

#include <filesystem>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Reads a run folder's result.json, or that file itself. The result comes without its trace.
Result load(const std::filesystem::path& path);

/// The same, with the trace.json beside it if there is one. Throws InputError if that is damaged.
Result load_with_trace(const std::filesystem::path& path);

}  // namespace stepbench
