#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace stepbench {

class Decompressor;

/// Reads a file from start to end. If it is compressed with gzip or Zstandard, it gives what that
/// holds: the content decides, not the name. The path "-" is standard input. Failures throw
/// InputError, naming the file.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(InputFile&&) noexcept;
  InputFile& operator=(InputFile&&) noexcept;
  ~InputFile();

  /// Reads up to `size` bytes and returns their number, which is smaller only at the end.
  std::size_t read(void* into, std::size_t size);

  bool is_compressed() const { return decompressor_ != nullptr; }

  /// Whether the end that `read` met lies in the middle of compressed data.
  bool cut_short() const { return cut_short_; }

 private:
  std::size_t read_raw(std::span<char> into);

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<Decompressor> decompressor_;
  std::vector<char> block_;
  std::span<char> unread_;  // of the block
  bool cut_short_ = false;
};

/// A whole file's bytes, unzipped. Throws InputError if there are more than `limit_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// The same for a text file, as UTF-8 (see `decode_text`).
std::string read_text_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// A file of /proc or /sys, trimmed. Empty where it cannot be read.
std::string read_system_file(const std::filesystem::path& path);

}  // namespace stepbench
