#include "stepbench/tracers/formats/json_cursor.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "stepbench/support/text.hpp"

namespace stepbench::formats {
namespace {

bool starts_valid_escape(const char* backslash) {
  if (backslash[1] != 'u') return std::string_view{"\"\\/bfnrt"}.find(backslash[1]) < 8;
  return std::all_of(backslash + 2, backslash + 6,
                     [](unsigned char digit) { return std::isxdigit(digit) != 0; });
}

// The name in `"name":`, if that comes next.
std::optional<std::string_view> next_key(JsonCursor cursor) {
  std::string_view name;
  return cursor.key(name) ? std::optional{name} : std::nullopt;
}

}  // namespace

bool is_event_key(std::string_view key) {
  constexpr std::array keys{"ph",  "cat", "name", "pid",   "tid", "ts",   "dur", "args",  "id",
                            "id2", "bp",  "s",    "cname", "tts", "tdur", "sf",  "stack", "scope"};
  return std::ranges::find(keys, key) != keys.end();
}

bool JsonCursor::unusual_string(const char* start, JsonText& text) {
  bool verbatim = false;
  for (; *at_ != '"'; skip_plain_text()) {
    if (at_ >= end_) return false;
    if (*at_ == '\\') {
      const bool valid = starts_valid_escape(at_);
      verbatim |= !valid;
      at_ += valid ? 2 : 1;
      continue;
    }
    if (static_cast<unsigned char>(*at_) < ' ') damage.add(Damage::control_character);
    ++at_;
  }
  if (verbatim) damage.add(Damage::bare_backslash);
  text = {{start, static_cast<std::size_t>(at_++ - start)}, false, verbatim};
  return true;
}

bool JsonCursor::ends_string(const char* quote, Place place) const {
  JsonCursor rest{{quote + 1, static_cast<std::size_t>(end_ - quote - 1)}};
  if (place == Place::array) return rest.eat(',') || rest.eat(']');
  if (rest.eat(',')) {
    const auto name = next_key(rest);
    return name && (place == Place::object || is_event_key(*name));
  }
  return rest.eat('}') && (rest.at_end() || rest.eat(',') || rest.eat(']') || rest.eat('}'));
}

bool JsonCursor::loose_string(JsonText& text, Place place) {
  const char* start = at_;
  int open_brackets = 0;
  for (; at_ < end_; ++at_) {
    if (*at_ == '{' || *at_ == '[') ++open_brackets;
    if (*at_ == '}' || *at_ == ']') --open_brackets;
    if (*at_ != '"') continue;
    if ((open_brackets <= 0 || quotes_ == Quotes::loose) && ends_string(at_, place)) break;
    // A string that lost its closing quote must not swallow the members, or events, after it.
    const auto name = next_key(JsonCursor{{at_, static_cast<std::size_t>(end_ - at_)}});
    if (name == "ph" || name == "ts" || name == "pid" || name == "dur") return false;
  }
  if (at_ >= end_) return false;

  const std::string_view raw{start, static_cast<std::size_t>(at_++ - start)};
  JsonCursor strict{{start, static_cast<std::size_t>(end_ - start)}};
  if (strict.strict_string(text) && strict.at_ == at_) {
    damage.bits |= strict.damage.bits;
  } else {
    damage.add(raw.find('"') < raw.size() ? Damage::bare_quote : Damage::bare_backslash);
    text = {raw, false, true};
  }
  return true;
}

bool JsonCursor::word(const char* start, JsonText& text) {
  const char* letters = at_;
  while (std::isalpha(static_cast<unsigned char>(*at_)) != 0) ++at_;
  const std::string_view word{letters, static_cast<std::size_t>(at_ - letters)};
  if (word == "null") return start == letters;
  text = {{start, static_cast<std::size_t>(at_ - start)}};
  if (word == "true" || word == "false") return start == letters;
  const std::string lower = lower_case(word.substr(0, 9));
  damage.add(Damage::non_finite_number);
  return lower == "inf" || lower == "infinity" || lower == "nan";
}

bool JsonCursor::skip_container() {
  if (*at_ == '[') return array([&] { return skip_value(Place::array); });
  return object([&](std::string_view) { return skip_value(); });
}

}  // namespace stepbench::formats
