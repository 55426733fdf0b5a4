#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace stepbench::json {

using Json = nlohmann::json;

inline constexpr int deepest_nesting = 64;

/// Parses a document as people save them: comments and trailing commas are fine, and bare NaN and
/// Infinity read as null. Throws InputError with the line and column.
Json parse(std::string_view text);

// These two take the start of a document, which need not be valid.

/// The '{' or '[' that the document starts with, after any blanks and comments; otherwise zero.
char opener(std::string_view start);

/// Whether the document is an object that has a member `key` at its top level.
bool has_member(std::string_view start, std::string_view key);

}  // namespace stepbench::json
