#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Everything that stepbench knows about text encodings. Inside the program, text is UTF-8.
namespace stepbench {

struct ByteOrderMark {
  const char* encoding;  ///< "UTF-8", "UTF-16LE" and so on
  std::size_t size;

  bool is_utf8() const { return std::string_view{encoding} == "UTF-8"; }
};

/// The byte-order mark that a file starts with, if it has one.
std::optional<ByteOrderMark> byte_order_mark(std::string_view start);

/// A text file's bytes as UTF-8. A byte-order mark names the encoding, and is dropped. A file
/// without one is UTF-8 if it is valid as that, and otherwise Latin-1. Throws InputError for
/// malformed UTF-16 or UTF-32, but ignores an incomplete last character.
std::string decode_text(std::string_view bytes);

/// UTF-16 or UTF-32 as UTF-8, with U+FFFD in place of each malformed sequence.
std::string utf8_of(std::u16string_view text);
std::string utf8_of(std::u32string_view text);

/// `text` with U+FFFD in place of each byte that is not part of a UTF-8 character.
std::string valid_utf8(std::string_view text);

/// The longest start of `text` that has at most `max_bytes` and does not end inside a character.
std::string_view leading_bytes(std::string_view text, std::size_t max_bytes);

std::string base64(std::string_view bytes);

}  // namespace stepbench
