#pragma once

#include <string>
#include <string_view>
#include <vector>

// CSV as in RFC 4180.
namespace stepbench {

/// Removes the first line from `text`, with its LF, CR or CRLF, and returns it.
std::string_view take_line(std::string_view& text);

/// Removes the first record from `text` and returns its cells, without their quotes. A quoted cell
/// may span lines. A line with a stray quote, such as 5" disk, was written without quoting, so its
/// quotes are ordinary characters. A `separator` of ' ' stands for any run of spaces and tabs.
std::vector<std::string> take_csv_record(std::string_view& text, char separator);

/// `text` as one cell, in quotes if it needs them.
std::string csv_cell(std::string_view text);

}  // namespace stepbench
