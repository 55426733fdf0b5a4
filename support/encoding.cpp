#include "stepbench/support/encoding.hpp"

#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <uniconv.h>
#include <unistr.h>

#include <array>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/nowide/utf/convert.hpp>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/unistring.hpp"

namespace stepbench {

std::optional<ByteOrderMark> byte_order_mark(std::string_view start) {
  // In the order of rapidjson::UTFType.
  constexpr std::array encodings{"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
  rapidjson::MemoryStream bytes{start.data(), start.size()};
  const rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> text{bytes};
  if (!text.HasBOM()) return std::nullopt;
  constexpr std::array<std::size_t, encodings.size()> sizes{3, 2, 2, 4, 4};
  return ByteOrderMark{encodings[text.GetType()], sizes[text.GetType()]};
}

std::string decode_text(std::string_view bytes) {
  const auto mark = byte_order_mark(bytes);
  if (mark) bytes.remove_prefix(mark->size);
  if (bytes.empty()) return {};
  const char* encoding = mark && !mark->is_utf8() ? mark->encoding : "autodetect_utf8";
  std::size_t size = 0;
  const unistring::Buffer text{u8_conv_from_encoding(encoding, iconveh_error, bytes.data(),
                                                     bytes.size(), nullptr, nullptr, &size)};
  if (!text) {
    throw InputError(fmt::format("cannot read the text as {}: {}", encoding,
                                 errno == EILSEQ ? "it is malformed" : errno_message()));
  }
  return unistring::string_of(text, size);
}

std::string utf8_of(std::u16string_view text) {
  return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

std::string utf8_of(std::u32string_view text) {
  return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (const std::uint8_t* bad = u8_check(unistring::units(text), text.size())) {
    const auto sound = static_cast<std::size_t>(bad - unistring::units(text));
    valid.append(text.substr(0, sound)).append("\uFFFD");
    text.remove_prefix(sound + 1);
  }
  return valid.append(text);
}

std::string_view leading_bytes(std::string_view text, std::size_t max_bytes) {
  return unistring::leading(text, max_bytes, [](unistring::Character next) { return next.size; });
}

std::string base64(std::string_view bytes) {
  namespace codec = boost::beast::detail::base64;
  std::string text(codec::encoded_size(bytes.size()), '\0');
  codec::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

}  // namespace stepbench
