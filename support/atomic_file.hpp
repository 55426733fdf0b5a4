#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace stepbench {

/// Writes a file that appears whole or not at all. If `write` throws, or writing fails with an
/// Error, any file at `path` stays unchanged.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(std::ostream&)>& write);

}  // namespace stepbench
