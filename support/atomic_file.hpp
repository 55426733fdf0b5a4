#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

#include "stepbench/support/descriptor.hpp"

namespace stepbench {

using WriteFile = std::function<void(std::ostream&)>;

/// A file that has been written in full, but has no name yet. Where the file system allows, nothing
/// of it is left if the process is killed.
class Draft {
 public:
  /// `path` is where it is meant to go. Throws Error if writing fails, and what `write` throws.
  Draft(const std::filesystem::path& path, const WriteFile& write);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// Puts it at `path`, on the same file system, in place of any file there. Throws Error.
  void publish(const std::filesystem::path& path);

 private:
  Descriptor file_;
  std::filesystem::path hidden_name_;
  bool named_ = false;
};

/// Writes a file that appears whole or not at all. If `write` throws, or writing fails with an
/// Error, any file at `path` stays unchanged.
void write_atomically(const std::filesystem::path& path, const WriteFile& write);

}  // namespace stepbench
