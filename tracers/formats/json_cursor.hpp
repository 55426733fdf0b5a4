#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "stepbench/tracers/formats/damage.hpp"
#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {

/// A string without its quotes, or a number or word, as it stands in the file.
struct JsonText {
  std::string_view raw{};
  bool plain = true;      ///< printable ASCII without escapes: `raw` is the text
  bool verbatim = false;  ///< its writer escaped nothing, so a backslash is a backslash

  bool present() const { return raw.data() != nullptr; }
};

/// The text with its escapes resolved.
std::string unescape(const JsonText& text);
/// A decimal number times 10^`scale`, rounded, without the loss of precision of a double. Nothing
/// if it is not a number, or beyond `max_time_ns` either way.
std::optional<std::int64_t> scaled_integer(std::string_view number, int scale = 0);
/// Whether trace events have a member of this name.
bool is_event_key(std::string_view key);

/// How a quote inside a string is read.
enum class Quotes : std::uint8_t {
  strict,    ///< it ends the string
  balanced,  ///< it ends the string where valid syntax follows and the string's brackets pair up
  loose,     ///< it ends the string where valid syntax follows
};

/// Scans JSON as profilers write it, which is not always JSON. Strict parsers refuse such files
/// whole. This one repairs what it can, and notes that in `damage`. A function that meets an error
/// it cannot repair returns false, with `position()` at the error.
class JsonCursor {
 public:
  /// Where a value stands, which decides what may follow it.
  enum class Place : std::uint8_t { event, object, array };

  /// `text` must be followed by ByteStream::padding zero bytes.
  explicit JsonCursor(std::string_view text, Quotes quotes = Quotes::strict)
      : begin_{text.data()}, at_{begin_}, end_{begin_ + text.size()}, quotes_{quotes} {}

  std::size_t position() const { return static_cast<std::size_t>(at_ - begin_); }
  bool at_end() { return peek() == '\0' && at_ >= end_; }

  /// The next character that is not white space.
  char peek() {
    const char* at = at_;
    while (*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')) ++at;
    at_ = at;
    return *at;
  }

  bool eat(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  /// Reads `"name":`.
  [[gnu::always_inline]] bool key(std::string_view& name) {
    if (!eat('"')) return false;
    const char* start = at_;
    skip_plain_text();
    if (*at_ == '"') {
      ++at_;
    } else if (JsonText text; !unusual_string(start, text)) {
      return false;
    }
    name = {start, static_cast<std::size_t>(at_ - 1 - start)};
    return eat(':');
  }

  /// Reads any value. An object or array is skipped, and leaves `text` as it was.
  [[gnu::always_inline]] bool value(JsonText& text, Place place = Place::object) {
    const char first = peek();
    if (first == '"') {
      ++at_;
      return quotes_ == Quotes::strict ? strict_string(text) : loose_string(text, place);
    }
    if (first == '{' || first == '[') return skip_container();
    const char* start = at_;
    const char* end = start;
    while (is_numeric(*end)) ++end;
    at_ = end;
    if (at_ == start || (at_[-1] == '-' && at_ == start + 1)) return word(start, text);
    text = {{start, static_cast<std::size_t>(at_ - start)}};
    return true;
  }

  bool skip_value(Place place = Place::object) {
    JsonText ignored;
    return value(ignored, place);
  }

  /// Reads an object. `member(name)` must read the value.
  template <class Member>
  bool object(Member&& member) {
    return sequence('{', '}', [&] {
      std::string_view name;
      return key(name) && member(name);
    });
  }

  /// Reads an array. `element()` must read the value.
  template <class Element>
  bool array(Element&& element) {
    return sequence('[', ']', element);
  }

  DamageSet damage;

 private:
  static bool is_numeric(char c) {
    if (c >= '0' && c <= '9') [[likely]]
      return true;
    return c == '.' || c == '-' || c == '+' || c == 'e' || c == 'E';
  }

  template <class Item>
  bool sequence(char opener, char closer, Item&& item) {
    if (!eat(opener)) return false;
    if (++depth_ > max_nesting) {
      damage.add(Damage::too_deep);
      return false;
    }
    while (peek() != closer) {
      if (!item()) return false;
      if (!eat(',')) break;
      if (peek() == closer) damage.add(Damage::stray_comma);
    }
    --depth_;
    return eat(closer);
  }

  // Moves to the next quote, backslash, control character or byte above ASCII, 8 bytes at a time.
  [[gnu::always_inline]] void skip_plain_text() {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (const char* at = at_;; at += 8) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, at, sizeof bytes);
      // A borrow in the subtractions can mark a byte wrongly, but only after the first true match.
      const std::uint64_t marks = (bytes | (bytes - ones * ' ') | ((bytes ^ ones * '"') - ones) |
                                   ((bytes ^ ones * '\\') - ones)) &
                                  ones * 0x80;
      if (marks != 0) {
        at_ = at + std::countr_zero(marks) / 8;
        return;
      }
    }
  }

  [[gnu::always_inline]] bool strict_string(JsonText& text) {
    const char* start = at_;
    skip_plain_text();
    if (*at_ != '"') return unusual_string(start, text);
    text = {{start, static_cast<std::size_t>(at_++ - start)}};
    return true;
  }

  bool unusual_string(const char* start, JsonText& text);
  bool loose_string(JsonText& text, Place place);
  bool ends_string(const char* quote, Place place) const;
  bool word(const char* start, JsonText& text);
  bool skip_container();

  const char* begin_;
  const char* at_;
  const char* end_;
  Quotes quotes_;
  int depth_ = 0;
};

}  // namespace stepbench::formats
