#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "stepbench/support/input_file.hpp"

namespace stepbench::mnist {

inline constexpr std::ptrdiff_t image_side = 28;
inline constexpr std::ptrdiff_t image_pixels = image_side * image_side;
inline constexpr std::ptrdiff_t digit_classes = 10;

struct Record {
  std::array<std::uint8_t, image_pixels> pixels;
  std::uint8_t label;
};

struct IdxPair {
  std::filesystem::path images;
  std::filesystem::path labels;
};

/// Streams the records of an IDX file of 28×28 images and one of labels from 0 to 9, gzipped or
/// not. It holds one record at a time, whatever a header claims. Any fault throws InputError,
/// naming the file.
class IdxReader {
 public:
  explicit IdxReader(IdxPair files);

  std::int64_t count() const { return count_; }

  /// Nothing after the last record, once the files are known to end there.
  std::optional<Record> next();

 private:
  IdxPair files_;
  InputFile images_;
  InputFile labels_;
  std::int64_t count_ = 0;
  std::int64_t done_ = 0;
};

}  // namespace stepbench::mnist
