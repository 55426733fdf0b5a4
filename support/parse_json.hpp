#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string_view>

namespace stepbench::json {

using Json = nlohmann::json;

inline constexpr int deepest_nesting = 64;

/// What becomes of a bare NaN or Infinity, which Python writes and JSON does not allow.
enum class NotFinite : std::uint8_t {
  null,
  text,     ///< "NaN", for a format in which null means something else
  refused,  ///< an InputError that names the key
};

/// Parses a document as people save them: comments and trailing commas are fine. Throws InputError
/// with the line and column.
Json parse(std::string_view text, NotFinite not_finite = NotFinite::null);

// These two take the start of a document, which need not be valid.

/// The '{' or '[' that the document starts with, after any blanks and comments; otherwise zero.
char opener(std::string_view start);

/// Whether the document is an object that has a member `key` at its top level.
bool has_member(std::string_view start, std::string_view key);

}  // namespace stepbench::json
