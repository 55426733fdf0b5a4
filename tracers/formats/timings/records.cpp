#include "stepbench/tracers/formats/timings/records.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "stepbench/support/csv.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/timings/cells.hpp"

namespace stepbench::timings {
namespace {

// The text from the header on, or nothing. Tools print a few lines of context before it.
std::string_view from_header(std::string_view text, std::string_view headings) {
  constexpr int most_lines_before = 40;
  for (int line = 0; line <= most_lines_before && !text.empty(); ++line) {
    if (text.starts_with(headings)) return text;
    take_line(text);
  }
  return {};
}

}  // namespace

bool has_header(std::string_view start, std::string_view headings) {
  return !from_header(start, headings).empty();
}

json::Json records_of_csv(std::string_view text, std::string_view headings) {
  const std::string_view table = from_header(text, headings);
  const auto lines_before = std::ranges::count(text.substr(0, text.size() - table.size()), '\n');
  std::vector<std::string> keys;
  json::Json records = json::Json::array();
  for (const Row& row : split_rows(table, ',')) {
    // Appending to a file repeats the header.
    if (keys.empty() || join(row.cells, ",").starts_with(headings)) {
      keys = row.cells;
      continue;
    }
    if (row.cells.size() > keys.size())
      throw too_many_cells(row.line + lines_before, row.cells.size(), keys.size());
    if (row.width == 1) continue;  // a message between the rows
    json::Json& record = records.emplace_back(json::Json::object());
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (!row.cells[i].empty()) record.emplace(keys[i], row.cells[i]);
    }
  }
  return records;
}

bool is_json_lines(std::string_view start) {
  start = trim(start);
  const std::string_view first = trim(take_line(start));
  return first.starts_with('{') && trim(first.substr(1)).starts_with('"') && first.ends_with('}') &&
         !start.empty() && std::ranges::count(first, '{') == std::ranges::count(first, '}');
}

double number_of(const json::Json& value) {
  return value.is_number() ? value.get<double>() : parse_number(text_of(value));
}

std::string text_of(const json::Json& value) {
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace stepbench::timings
