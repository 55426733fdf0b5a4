#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace stepbench::json {

using Json = nlohmann::json;

inline constexpr int deepest_nesting = 64;

/// Parses a document as people save them: comments and trailing commas are fine, and bare NaN and
/// Infinity read as null. Throws InputError with the line and column.
Json parse(std::string_view text);

}  // namespace stepbench::json
