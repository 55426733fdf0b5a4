#include <algorithm>
#include <charconv>

#include "stepbench/support/encoding.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

namespace stepbench::formats {
namespace {

// Removes a run of \uXXXX escapes from the front of `raw`. Together they are UTF-16 text.
std::u16string take_code_units(std::string_view& raw) {
  std::u16string units;
  for (; raw.starts_with("\\u"); raw.remove_prefix(6)) {
    unsigned unit = 0;
    std::from_chars(raw.data() + 2, raw.data() + 6, unit, 16);
    units += static_cast<char16_t>(unit);
  }
  return units;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Nearly all numbers of a trace: no sign or exponent, and no digit that would be rounded off.
std::optional<std::int64_t> plain_decimal(std::string_view number, int scale) {
  constexpr int most_digits = 19;  // these fit 64 bits without a sign
  if (number.empty() || std::ssize(number) > most_digits + 1 || scale < 0) return std::nullopt;
  const char* at = number.data();
  const char* const end = at + number.size();
  std::uint64_t value = 0;
  for (; at != end && is_digit(*at); ++at) value = value * 10 + static_cast<unsigned>(*at - '0');
  if (at == number.data() || at - number.data() + scale > most_digits) return std::nullopt;
  if (at != end && *at == '.') ++at;
  for (; scale > 0; --scale)
    value = value * 10 + (at != end && is_digit(*at) ? static_cast<unsigned>(*at++ - '0') : 0);
  if (at != end || value > max_time_ns) return std::nullopt;
  return value;
}

}  // namespace

std::string unescape(const JsonText& text) {
  if (text.plain || text.verbatim) return std::string{text.raw};
  constexpr std::string_view letters = "\"\\/bfnrt";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
  std::string plain;
  for (std::string_view raw = text.raw; !raw.empty();) {
    if (raw[0] != '\\') {
      plain += raw[0];
      raw.remove_prefix(1);
    } else if (raw[1] == 'u') {
      plain += utf8_of(take_code_units(raw));
    } else {
      plain += meanings[letters.find(raw[1])];
      raw.remove_prefix(2);
    }
  }
  return plain;
}

std::optional<std::int64_t> scaled_integer(std::string_view number, int scale) {
  if (const auto value = plain_decimal(number, scale)) return value;
  const bool negative = number.starts_with('-');
  const char* const first = number.data() + (negative ? 1 : 0);
  const char* const end = number.data() + number.size();
  const char* const point = std::find_if_not(first, end, is_digit);
  if (point == first) return std::nullopt;
  const char* const last =
      point != end && *point == '.' ? std::find_if_not(point + 1, end, is_digit) : point;
  std::int16_t exponent = 0;
  if (last != end) {
    if ((*last != 'e' && *last != 'E') || last + 1 == end) return std::nullopt;
    const auto read = std::from_chars(last + (last[1] == '+' ? 2 : 1), end, exponent);
    if (read.ec != std::errc{} || read.ptr != end) return std::nullopt;
  }

  const char* digit = first;
  const auto next_digit = [&]() -> std::int64_t {
    if (digit == point && digit != last) ++digit;
    return digit == last ? 0 : *digit++ - '0';
  };
  const auto whole_digits = (point - first) + scale + exponent;
  std::int64_t value = 0;
  for (auto left = whole_digits; left > 0 && (value != 0 || digit != last); --left) {
    if (value > max_time_ns / 10) return std::nullopt;
    value = value * 10 + next_digit();
  }
  if (whole_digits >= 0 && next_digit() >= 5) ++value;
  if (value > max_time_ns) return std::nullopt;
  return negative ? -value : value;
}

}  // namespace stepbench::formats
