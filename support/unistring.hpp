#pragma once

#include <unistr.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

// Adapts GNU libunistring's C types to strings. Only the sources in support/ include this.
namespace stepbench::unistring {

inline const std::uint8_t* units(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

struct Free {
  void operator()(std::uint8_t* text) const { std::free(text); }
};

/// Owns a string that the library has allocated.
using Buffer = std::unique_ptr<std::uint8_t, Free>;

inline std::string string_of(const Buffer& text, std::size_t size) {
  return {reinterpret_cast<const char*>(text.get()), size};
}

struct Character {
  ucs4_t code;       ///< U+FFFD for malformed bytes
  std::size_t size;  ///< in bytes
};

/// `text` must not be empty.
inline Character first_character(std::string_view text) {
  ucs4_t code = 0;
  const int size = u8_mbtouc(&code, units(text), text.size());
  return {code, static_cast<std::size_t>(size)};
}

/// The longest start of `text` whose characters' costs add up to at most `budget`.
template <class Cost>
std::string_view leading(std::string_view text, std::size_t budget, Cost cost_of) {
  std::size_t size = 0;
  while (size < text.size()) {
    const Character next = first_character(text.substr(size));
    const std::size_t cost = cost_of(next);
    if (cost > budget) break;
    budget -= cost;
    size += next.size;
  }
  return text.substr(0, size);
}

}  // namespace stepbench::unistring
