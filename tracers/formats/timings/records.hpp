#pragma once

#include <string>
#include <string_view>

#include "stepbench/support/parse_json.hpp"

// Lists of records, as tools write them in JSON Lines or CSV. Hidden, since these symbols name a
// third-party type.
#pragma GCC visibility push(hidden)
namespace stepbench::timings {

/// Whether one of the first lines is a CSV header that starts with `headings`.
bool has_header(std::string_view start, std::string_view headings);

/// The rows below that header, as a list of objects of text. Empty cells are left out.
json::Json records_of_csv(std::string_view text, std::string_view headings);

/// Whether the first line is one whole JSON object, and more follows it.
bool is_json_lines(std::string_view start);

/// A number, which may be written as text. Throws InputError if it is neither.
double number_of(const json::Json& value);

/// Text without its quotes, nothing for null, and any other value as JSON.
std::string text_of(const json::Json& value);

}  // namespace stepbench::timings
#pragma GCC visibility pop
