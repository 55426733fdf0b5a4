#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace stepbench {

/// Turns a compressed stream into its content, a piece at a time. The stream may be several
/// compressed files, one after another.
class Decompressor {
 public:
  virtual ~Decompressor() = default;

  /// Takes bytes from the front of `in`, and fills the front of `out`. Both are shortened by what
  /// was used. Returns false if the data is damaged.
  virtual bool advance(std::span<char>& in, std::span<char>& out) = 0;

  /// Whether the bytes so far end where a compressed file does.
  virtual bool is_whole() const = 0;
};

/// For a stream that starts with these bytes: gzip or Zstandard. Null for anything else.
std::unique_ptr<Decompressor> decompressor_for(std::string_view start);

}  // namespace stepbench
