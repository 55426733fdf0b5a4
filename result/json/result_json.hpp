#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Writes the result as in result.json.
void write_json(const Result& result, std::ostream& out);

/// Reads what `write_json` wrote. Throws InputError, naming the key at fault, for anything else.
Result result_from_json(std::string_view text);

/// The JSON Schema of result.json, made from the field lists.
void write_result_schema(std::ostream& out);

}  // namespace stepbench
