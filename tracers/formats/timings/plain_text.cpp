#include <fmt/format.h>

#include "stepbench/support/csv.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/parse_json.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_table.hpp"
#include "stepbench/tracers/formats/timings/read_table.hpp"

namespace stepbench::timings {
namespace {

// Turns one row into a column, as for "1.2,1.3,1.1" on a single line.
void transpose(Table& table, std::int64_t number) {
  if (number < 1 || number > std::ssize(table.rows)) {
    throw InputError(
        fmt::format("there is no row {}; the table has {}", number, table.rows.size()));
  }
  const Row row = table.rows[number - 1];
  table = {.separator = table.separator};
  for (const std::string& cell : row.cells) {
    if (table.rows.empty() && !numeral_in(cell)) {
      table.headings = {cell};
    } else {
      table.rows.push_back({row.line, {cell}});
    }
  }
}

std::vector<Timings> read_plain_text(std::string_view text, const TimingsOptions& options) {
  Table table = read_table(text, options);
  const bool one_line = table.rows.size() == 1 && table.headings.size() <= 1 && !table.keyed;
  if (!table.rows.empty() && (options.row || (one_line && options.column.empty()))) {
    const std::vector<std::string> headings = table.headings;
    transpose(table, options.row.value_or(1));
    if (table.headings.empty() && headings.size() == 1) table.headings = headings;
  }
  return from_table(std::move(table), options);
}

bool is_plain_text(std::string_view start) {
  if (start.find('\0') != std::string_view::npos) return false;
  if (json::opener(start) == '\0') return true;
  // The lines of a log may start like JSON: "[12:00:01] step 1", or Python's "{'step': 1}".
  start = trim(start);
  const std::string_view line = take_line(start);
  const std::size_t end = line.find_first_of("]\"{[", 1);
  return line.starts_with("{'") || (line.starts_with('[') && end != std::string_view::npos &&
                                    line[end] == ']' && !trim(line.substr(end + 1)).empty());
}

}  // namespace
}  // namespace stepbench::timings

stepbench::formats::Reader stepbench::formats::table_reader() {
  return {.kind = FileKind::timings,
          .description = "plain text",
          .recognises = timings::is_plain_text,
          .read_timings = timings::read_plain_text};
}
