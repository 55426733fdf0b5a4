#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/parse_json.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/columns.hpp"
#include "stepbench/tracers/formats/timings/read_table.hpp"

namespace stepbench::timings {
namespace {

struct Entry {
  std::size_t line;
  std::string cell;
  Numeral numeral;
};

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

// Whether this is a row such as "Total" or "Mean", which spreadsheets have below the data.
bool is_summary(const Row& row) {
  if (numeral_in(row.cells.front())) return false;
  const std::vector<std::string> words = words_of(row.cells.front());
  return !words.empty() &&
         is_one_of(words.back(),
                   {"total",  "totals", "subtotal", "sum",       "mean",       "average", "avg",
                    "median", "min",    "minimum",  "max",       "maximum",    "sd",      "std",
                    "dev",    "stdev",  "stddev",   "deviation", "percentile", "count"});
}

// If the rows are numbered, the data ends with the last numbered one: a row like "p99" is a
// summary.
std::size_t last_data_line(const Table& table, std::size_t column) {
  const auto numbered = [](const Row& row) { return numeral_in(row.cells.front()).has_value(); };
  if (column == 0 || 2 * std::ranges::count_if(table.rows, numbered) <= std::ssize(table.rows))
    return table.rows.back().line;
  return std::find_if(table.rows.rbegin(), table.rows.rend(),
                      [&](const Row& row) { return numbered(row) || row.cells.front().empty(); })
      ->line;
}

// The decimal mark with which every entry is a number. If both marks would do, 1.234 is taken as a
// decimal unless semicolons separate the cells, and 1,234 is refused as ambiguous.
char decimal_mark(const std::vector<Entry>& entries, char separator,
                  const TimingsOptions& options) {
  if (options.decimal) return *options.decimal;
  const auto misfit = [&](char mark) {
    return std::ranges::find_if(entries,
                                [&](const Entry& entry) { return !value_of(entry.numeral, mark); });
  };
  const auto against_point = misfit('.');
  const auto against_comma = misfit(',');
  if (against_comma != entries.end() && against_comma <= against_point) return '.';
  if (against_point != entries.end()) return ',';
  const auto marked = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.numeral.digits.find_first_of(separator == ';' ? ".," : ",") != std::string::npos;
  });
  if (marked == entries.end()) return '.';
  throw InputError(
      fmt::format("line {}: '{}' could have a decimal mark or a thousands separator; say "
                  "--decimal point or --decimal comma",
                  marked->line, marked->cell));
}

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

Timings from_table(std::string_view text, const TimingsOptions& options) {
  Table table = read_table(text, options);
  if (table.rows.empty()) return {};
  if (options.row ||
      (table.rows.size() == 1 && table.headings.size() <= 1 && options.column.empty())) {
    const std::vector<std::string> headings = table.headings;
    transpose(table, options.row.value_or(1));
    if (table.headings.empty() && headings.size() == 1) table.headings = headings;
  }
  const std::size_t column = choose_column(table, options);
  Timings series{.name = column < table.headings.size() ? table.headings[column] : ""};

  if (numeral_in(series.name)) series.name.clear();

  std::vector<Entry> entries;
  const std::size_t last_line = table.rows.empty() ? 0 : last_data_line(table, column);
  for (const Row& row : table.rows) {
    const std::string cell = column < row.cells.size() ? row.cells[column] : "";
    const bool missing =
        is_one_of(lower_case(cell), {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"});
    if (missing || row.cells == table.headings || row.line > last_line ||
        (is_summary(row) && !is_summary(table.rows.front()))) {
      ++series.skipped;
    } else if (auto numeral = numeral_in(cell)) {
      entries.push_back({row.line, cell, std::move(*numeral)});
    } else {
      throw InputError(fmt::format("line {}: '{:.60}' is not a number", row.line, cell));
    }
  }

  const char mark = decimal_mark(entries, table.separator, options);
  const auto heading_unit = unit_in(series.name);
  const auto unit = options.ns_per_unit ? options.ns_per_unit : heading_unit;
  const auto with_unit = std::ranges::count_if(
      entries, [](const Entry& entry) { return entry.numeral.ns_per_unit.has_value(); });
  for (const Entry& entry : entries) {
    const auto value = value_of(entry.numeral, mark);
    if (!value || *value < 0) {
      throw InputError(fmt::format(
          "line {}: '{}' is {}", entry.line, entry.cell,
          value ? "negative, and a time cannot be" : "not written like the other numbers"));
    }
    if (with_unit > 0 && !unit && !entry.numeral.ns_per_unit) {
      throw InputError(fmt::format("line {}: '{}' has no unit, and others do; give it with --unit",
                                   entry.line, entry.cell));
    }
    series.times_ns.push_back(*value * entry.numeral.ns_per_unit.value_or(unit.value_or(1)));
  }
  if (!unit && with_unit == 0 && !entries.empty()) throw InputError(std::string{no_unit_message});
  if (series.skipped > 0)
    series.notes.push_back(fmt::format("rows skipped, as empty or totals: {}", series.skipped));
  return series;
}

bool is_plain_text(std::string_view start) {
  return json::opener(start) == '\0' && start.find('\0') == std::string_view::npos;
}

}  // namespace
}  // namespace stepbench::timings

stepbench::formats::Reader stepbench::formats::table_reader() {
  return {.kind = FileKind::timings,
          .description = "plain text",
          .recognises = timings::is_plain_text,
          .read_timings = [](std::string_view text, const TimingsOptions& options) {
            return std::vector{timings::from_table(text, options)};
          }};
}
