#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>

namespace stepbench {

/// Reads a file from start to end, gzipped or not: its content decides, not its name.
/// The path "-" is standard input. Failures throw InputError, naming the file.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// Reads up to `size` bytes and returns their number, which is smaller only at the end.
  std::size_t read(void* into, std::size_t size);

  /// Whether the end that `read` met lies in the middle of a gzip stream.
  bool cut_short() const { return cut_short_; }

 private:
  std::string name_;
  std::unique_ptr<void, void (*)(void*)> stream_;
  bool cut_short_ = false;
};

/// A whole file's bytes, unzipped. Throws InputError if there are more than `limit_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// The same for a text file, as UTF-8 (see `decode_text`).
std::string read_text_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// A file of /proc or /sys, trimmed. Empty where it cannot be read.
std::string read_system_file(const std::filesystem::path& path);

}  // namespace stepbench
