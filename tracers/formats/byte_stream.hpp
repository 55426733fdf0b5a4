#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "stepbench/support/input_file.hpp"
#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {

/// A window that slides over a file's unzipped bytes, so that memory does not grow with the file.
class ByteStream {
 public:
  /// The window is always followed by this many zero bytes, so a scanner needs few bounds checks.
  static constexpr std::size_t padding = 16;

  ByteStream(const std::filesystem::path& path, std::int64_t max_bytes);
  static ByteStream of(std::string_view bytes, std::int64_t max_bytes);

  /// The bytes read and not yet consumed. Valid until more are read.
  std::string_view window() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// The window, with `size` bytes or more unless the file ends first.
  std::string_view at_least(std::size_t size) {
    while (end_ - begin_ < size && extend()) {
    }
    return window();
  }
  /// Adds a block to the window, or doubles a large one. False at the end of the file.
  bool extend();
  void consume(std::size_t size) { begin_ += size; }
  /// Consumes bytes that need not be in the window. False if the file ends first.
  bool skip(std::uint64_t size);

  /// Call before consuming anything. A pipe cannot be opened again, so it is then kept in memory.
  void allow_rewind();
  bool can_rewind() const { return discarded_ == 0 || is_regular_file(); }
  void rewind();
  /// Call first. Reads a block and skips any byte-order mark. UTF-16 and UTF-32 are converted to
  /// UTF-8, and then held in memory whole.
  void decode();

  /// Empty for bytes in memory.
  const std::filesystem::path& path() const { return path_; }
  /// Whether another reader may open `path`, and find there the same bytes as here.
  bool is_plain_file() const { return is_regular_file() && !file_->is_compressed(); }
  bool is_regular_file() const;
  /// Throws BadTrace if the file is larger than the limit.
  void check_size(std::int64_t bytes) const;

  std::int64_t offset() const { return discarded_ + static_cast<std::int64_t>(begin_); }
  /// The line that the window starts on, from 1.
  std::int64_t line();
  std::int64_t bytes_read() const { return discarded_ + static_cast<std::int64_t>(end_); }
  /// Whether the file ended in the middle of compressed data.
  bool cut_short() const { return file_ && file_->cut_short(); }

 private:
  explicit ByteStream(std::int64_t max_bytes) : max_bytes_{max_bytes} {}
  void hold(std::string_view bytes);

  std::filesystem::path path_;
  std::int64_t max_bytes_;
  std::optional<InputFile> file_;
  std::string buffer_ = std::string(padding, '\0');
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::int64_t discarded_ = 0;
  bool ended_ = false;
  std::int64_t line_ = 1;  // at buffer_[counted_]
  std::size_t counted_ = 0;
};

}  // namespace stepbench::formats
