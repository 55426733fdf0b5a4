#include "stepbench/tracers/formats/byte_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "stepbench/support/encoding.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::formats {
namespace {

constexpr std::size_t block_bytes = std::size_t{256} << 10;  // fits in the CPU's cache

// Counts in 8-bit sums, so that the compiler can compare 16 characters in one vector instruction.
std::int64_t count_line_feeds(std::string_view text) {
  constexpr std::size_t stride = 240;
  std::int64_t total = 0;
  for (; text.size() >= stride; text.remove_prefix(stride)) {
    std::uint8_t count = 0;
    for (std::size_t i = 0; i < stride; ++i) count += static_cast<std::uint8_t>(text[i] == '\n');
    total += count;
  }
  return total + std::ranges::count(text, '\n');
}

}  // namespace

ByteStream::ByteStream(const std::filesystem::path& path, std::int64_t max_bytes)
    : path_{path}, max_bytes_{max_bytes}, file_{path} {}

ByteStream ByteStream::of(std::string_view bytes, std::int64_t max_bytes) {
  ByteStream stream{max_bytes};
  stream.hold(bytes);
  return stream;
}

void ByteStream::hold(std::string_view bytes) {
  buffer_.assign(bytes).append(padding, '\0');
  begin_ = 0;
  end_ = bytes.size();
  ended_ = true;
  check_size(bytes_read());
}

void ByteStream::check_size(std::int64_t bytes) const {
  if (bytes <= max_bytes_) return;
  throw BadTrace(fmt::format("unzipped, it is larger than the limit of {}; --max-size raises that",
                             format_bytes(static_cast<double>(max_bytes_))));
}

bool ByteStream::extend() {
  if (ended_) return false;
  line();
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  discarded_ += static_cast<std::int64_t>(begin_);
  end_ -= begin_;
  begin_ = counted_ = 0;

  const std::size_t wanted = std::clamp(end_, block_bytes, max_item_bytes);
  if (buffer_.size() < end_ + wanted + padding) buffer_.resize(end_ + wanted + padding);
  const std::size_t count = file_->read(buffer_.data() + end_, wanted);
  end_ += count;
  ended_ = count < wanted;
  std::memset(buffer_.data() + end_, 0, padding);
  check_size(bytes_read());
  return true;
}

bool ByteStream::skip(std::uint64_t size) {
  while (size > end_ - begin_) {
    size -= end_ - begin_;
    begin_ = end_;
    if (!extend()) return false;
  }
  begin_ += size;
  return true;
}

bool ByteStream::is_regular_file() const {
  std::error_code ignored;
  return path_ != "-" && std::filesystem::is_regular_file(path_, ignored);
}

void ByteStream::allow_rewind() {
  if (is_regular_file()) return;
  while (extend()) {
  }
}

void ByteStream::rewind() {
  if (discarded_ > 0) *this = ByteStream{path_, max_bytes_};
  begin_ = counted_ = 0;
  line_ = 1;
}

void ByteStream::decode() {
  const auto mark = byte_order_mark(at_least(block_bytes));
  if (!mark) return;
  if (mark->is_utf8()) return consume(mark->size);
  while (extend()) {
  }
  try {
    hold(decode_text(window()));
  } catch (const BadTrace&) {
    throw;
  } catch (const InputError& error) {
    throw BadTrace(error.what());
  }
}

std::int64_t ByteStream::line() {
  line_ += count_line_feeds({buffer_.data() + counted_, begin_ - counted_});
  counted_ = begin_;
  return line_;
}

}  // namespace stepbench::formats
