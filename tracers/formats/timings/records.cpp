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
  const auto is_record = [](std::string_view line) {
    return line.starts_with('{') && trim(line.substr(1)).starts_with('"') && line.ends_with('}') &&
           std::ranges::count(line, '{') == std::ranges::count(line, '}');
  };
  start = trim(start);
  if (is_record(trim(take_line(start)))) return !start.empty();
  // A program may print other lines first. In a JSON list, records have commas between them.
  constexpr int most_other_lines = 100;
  bool after_record = false;
  for (int line = 0; line < most_other_lines && !start.empty(); ++line) {
    const bool record = is_record(trim(take_line(start)));
    if (record && after_record) return true;
    after_record = record;
  }
  return false;
}

double number_of(const json::Json& value) {
  return value.is_number() ? value.get<double>() : parse_number(text_of(value));
}

std::string text_of(const json::Json& value) {
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace stepbench::timings
