#include "stepbench/report/html/packer.hpp"

#include <zlib.h>

#include <algorithm>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "stepbench/support/errors.hpp"

namespace stepbench::html {
namespace {

std::string base64(std::span<const Bytef> bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  text.reserve(bytes.size() / 3 * 4 + 4);
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(bytes.size() - at, 3);
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < 3; ++i) group = group << 8U | (i < count ? bytes[at + i] : 0U);
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= count ? digits[group >> (18 - 6 * i) & 63U] : '=';
  }
  return text;
}

}  // namespace

void Packer::add(std::int64_t value) {
  protozero::add_varint_to_buffer(&bytes_, protozero::encode_zigzag64(value));
}

std::string Packer::text() const {
  uLongf size = compressBound(bytes_.size());
  std::vector<Bytef> deflated(size);
  // Times are mostly noise, on which a higher level gains next to nothing.
  if (compress2(deflated.data(), &size, reinterpret_cast<const Bytef*>(bytes_.data()),
                bytes_.size(), Z_BEST_SPEED) != Z_OK) {
    throw Error("not enough memory to compress the report's timeline");
  }
  return base64(std::span{deflated}.first(size));
}

}  // namespace stepbench::html
