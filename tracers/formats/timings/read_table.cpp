#include "stepbench/tracers/formats/timings/read_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/timings/columns.hpp"
#include "stepbench/tracers/formats/timings/headings.hpp"
#include "stepbench/tracers/formats/timings/read_log.hpp"

namespace stepbench::timings {
namespace {

// pandas numbers the columns that have no name, and leaves the heading of its index empty.
bool has_numbered_headings(std::span<const Row> rows) {
  if (rows.size() < 2) return false;
  const std::vector<std::string>& first = rows.front().cells;
  if (first.size() == 1) {
    return first.front() == "0" && std::ranges::all_of(rows.subspan(1), [](const Row& row) {
             return row.cells.front().find_first_of(".e") != std::string::npos &&
                    to_number(row.cells.front()) > 0.0;
           });
  }
  return first[0].empty() && first[1] == "0" && !rows[1].cells.front().empty();
}

Table table_with(std::string_view text, char separator) {
  Table table{separator, {}, split_rows(text, separator)};
  const std::size_t width = usual_width(table.rows);
  // The data starts at the first row of full width that holds a number. A title has fewer cells,
  // and the headings hold no number.
  const auto data = std::ranges::find_if(
      table.rows, [&](const Row& row) { return row.cells.size() >= width && has_numeral(row); });
  auto first = data;
  while (first != table.rows.begin() && has_numeral(first[-1]) &&
         is_numeral(first[-1].cells.front()))
    --first;
  if (has_numbered_headings({first, table.rows.end()})) ++first;
  if (first != table.rows.begin() && first != table.rows.end()) {
    table.headings = first[-1].cells;
    table.header_width = first[-1].width;
    // A row of units may stand between the headings and the data.
    const auto is_unit = [](const std::string& cell) {
      return words_of(cell).empty() || (words_of(cell).size() == 1 && unit_in(cell));
    };
    if (first - table.rows.begin() > 1 && std::ranges::all_of(table.headings, is_unit) &&
        first[-2].cells.size() >= width) {
      const std::vector<std::string> units = std::exchange(table.headings, first[-2].cells);
      table.header_width = first[-2].width;
      for (std::size_t i = 0; i < std::min(units.size(), table.headings.size()); ++i)
        table.headings[i] += " " + units[i];
    }
  }
  table.rows.erase(table.rows.begin(), first);
  return table;
}

Table delimited_table(std::string_view text, const TimingsOptions& options) {
  if (text.starts_with("sep=") && text.size() > 4)
    return table_with(text, text[4]);  // Excel's way of naming the separator
  for (const char separator : {'\t', ';', '|'}) {
    if (text.find(separator) == std::string_view::npos) continue;
    Table table = table_with(text, separator);
    if (usual_width(table.rows) > 1 ||
        (!table.rows.empty() && std::ranges::count(text, separator) >= std::ssize(table.rows)))
      return table;
  }
  Table lines = table_with(text, no_separator);
  const auto whole = std::ranges::count_if(lines.rows, has_numeral);
  if (text.find(',') != std::string_view::npos) {
    Table table = table_with(text, ',');
    const bool one_column = 10 * whole >= 9 * std::ssize(table.rows);
    if (usual_width(table.rows) == 1 && !one_column) return table;
    if (usual_width(table.rows) > 1) {
      // "12,5" on each line could be one number or two. It is two if there are two headings, or
      // if the first column numbers the rows.
      if (!one_column || table.headings.size() > 1 || is_counter(table, 0) ||
          !options.column.empty() || options.row)
        return table;
      if (lines.headings.empty() && !options.decimal && usual_width(table.rows) == 2 &&
          std::ranges::all_of(table.rows, [](const Row& row) {
            return row.cells.size() == 2 && row.cells[1].size() == 3;
          })) {
        throw InputError(
            fmt::format("line {}: '{}' could be one number or two; say --decimal comma, --decimal "
                        "point or --column N",
                        lines.rows.front().line, lines.rows.front().cells.front()));
      }
    }
  }
  if (whole > 0) return lines;
  return table_with(text, ' ');
}

// A log's first lines may look like headings, but its lines have words where the headings promise
// values.
bool has_header_row(const Table& table) {
  const std::size_t width = usual_width(table.rows);
  if (table.headings.empty() || width == 0) return false;
  return table.separator == ' '
             ? table.headings.size() == width && is_numeral(table.rows.back().cells.back())
             : table.header_width >= std::max<std::size_t>(width - 1, 2);
}

// A line above the data that has too few cells is a title, unless it names a time. R and pandas
// write no heading above the numbers of the rows.
void settle_short_header(Table& table) {
  const std::size_t width = usual_width(table.rows);
  if (table.headings.empty() || table.header_width >= width) return;
  const bool blanks = table.separator == ' ' || table.separator == '\t';
  if (blanks && table.header_width + 1 == width && is_counter(table, 0) &&
      (!names_a_step(table.headings.front()) || is_counter(table, 1))) {
    table.headings.insert(table.headings.begin(), "");
    ++table.header_width;
  } else if ((table.header_width == 1 || table.separator == ' ') &&
             (table.rows.size() > 1 && std::ranges::none_of(table.headings, names_a_time))) {
    table.headings.clear();
  }
}

void check_widths(const Table& table) {
  if (table.headings.empty() && table.separator == ' ') return;
  const std::size_t most = table.headings.empty() ? usual_width(table.rows) : table.header_width;
  for (const Row& row : table.rows) {
    if (row.cells.size() > most && has_numeral(row))
      throw too_many_cells(row.line, row.cells.size(), most);
  }
}

}  // namespace

Table read_table(std::string_view text, const TimingsOptions& options) {
  Table table = delimited_table(text, options);
  const bool by_position = options.row || to_number(options.column);
  if (!by_position && !has_header_row(table)) {
    if (std::optional<Table> log = read_log(text, options.column)) return std::move(*log);
  }
  if (options.row || (table.rows.size() == 1 && table.headings.size() <= 1)) return table;
  settle_short_header(table);
  check_widths(table);
  return table;
}

}  // namespace stepbench::timings
