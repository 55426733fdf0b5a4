#include "stepbench/support/parse_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::json {
namespace {

// The position after the string or comment that starts at `at`, or `at` if none does.
std::size_t skip_text(std::string_view text, std::size_t at) {
  const auto after = [&](std::string_view closer) {
    const std::size_t end = text.find(closer, at + 2);
    return end == std::string_view::npos ? text.size() : end + closer.size();
  };
  if (text.substr(at, 2) == "//") return after("\n");
  if (text.substr(at, 2) == "/*") return after("*/");
  if (text[at] != '"') return at;
  for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  return at + 1;
}

std::string stand_in_for(std::string_view word, std::string_view key, NotFinite not_finite) {
  if (not_finite == NotFinite::refused)
    throw InputError(fmt::format("{:.80} is {}; give a finite number, or leave it out", key, word));
  return not_finite == NotFinite::text ? fmt::format("\"{}\"", word) : "null";
}

// Removes trailing commas and replaces NaN and Infinity, without changing line numbers. Also
// checks the depth of nesting.
std::string normalise(std::string_view text, NotFinite not_finite) {
  std::string clean;
  clean.reserve(text.size());
  std::size_t comma = std::string::npos;  // the last one, while only blanks and comments follow it
  int depth = 0;
  std::string_view last_string;
  std::string_view key = "a value";
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (const std::size_t end = skip_text(text, at); end != at) {
      if (letter == '"') comma = std::string::npos;
      if (letter == '"') last_string = text.substr(at, end - at);
      clean += text.substr(at, end - at);
      at = end;
      continue;
    }
    std::size_t length = 1;
    if (letter == 'N' || letter == 'I' || letter == '-') {
      for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (text.substr(at, word.size()) == word) length = word.size();
      }
    }
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') {
      --depth;
      if (comma != std::string::npos) clean[comma] = ' ';
    }
    if (depth > deepest_nesting) {
      throw InputError(fmt::format("JSON nested more than {} deep", deepest_nesting));
    }
    if (static_cast<unsigned char>(letter) > ' ')
      comma = letter == ',' ? clean.size() : std::string::npos;
    if (letter == ':') key = last_string;
    if (length == 1) {
      clean += letter;
    } else {
      clean += stand_in_for(text.substr(at, length), key, not_finite);
    }
    at += length;
  }
  return clean;
}

}  // namespace

Json parse(std::string_view text, NotFinite not_finite) {
  try {
    return Json::parse(normalise(text, not_finite), nullptr, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.parse_error.101] parse ..."
    throw InputError(fmt::format("not valid JSON: {:.300}", message.substr(message.find(' ') + 1)));
  }
}

char opener(std::string_view start) {
  for (start = trim(start); start.starts_with("//") || start.starts_with("/*");) {
    start = trim(start.substr(skip_text(start, 0)));
  }
  return start.starts_with('{') || start.starts_with('[') ? start.front() : '\0';
}

bool has_member(std::string_view start, std::string_view key) {
  if (opener(start) != '{') return false;
  const std::string quoted = fmt::format("\"{}\"", key);
  std::string_view last_string;
  int depth = 0;
  for (std::size_t at = 0; at < start.size();) {
    const char letter = start[at];
    const std::size_t end = std::max(skip_text(start, at), at + 1);
    if (letter == '"') last_string = start.substr(at, end - at);
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (letter == ':' && depth == 1 && last_string == quoted) return true;
    at = end;
  }
  return false;
}

}  // namespace stepbench::json
