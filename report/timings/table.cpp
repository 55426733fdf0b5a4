#include "stepbench/report/timings/detail/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <utility>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::timings {
namespace {

bool is_numeral(const std::string& cell) { return numeral_in(cell).has_value(); }
bool has_numeral(const Row& row) { return std::ranges::any_of(row.cells, is_numeral); }

// The number of cells that most rows with numbers have.
std::size_t usual_width(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> counts{{0, 0}};
  for (const Row& row : std::span{rows}.first(std::min<std::size_t>(rows.size(), 1000))) {
    if (has_numeral(row)) ++counts[row.cells.size()];
  }
  return std::ranges::max_element(
             counts, {}, [](const auto& entry) { return std::pair{entry.second, entry.first}; })
      ->first;
}

Table table_with(std::string_view text, char separator) {
  Table table{separator, {}, split_rows(text, separator)};
  const std::size_t width = usual_width(table.rows);
  // A title may hold a number, but is narrower than the data; headings are as wide, and hold none.
  const auto data = std::ranges::find_if(
      table.rows, [&](const Row& row) { return row.cells.size() >= width && has_numeral(row); });
  auto first = data;
  while (first != table.rows.begin() && has_numeral(first[-1]) &&
         is_numeral(first[-1].cells.front()))
    --first;
  if (first != table.rows.begin() && first != table.rows.end()) {
    table.headings = first[-1].cells;
    // A row of units may stand between the headings and the data.
    const auto is_unit = [](const std::string& cell) {
      return cell.empty() || (words_of(cell).size() == 1 && unit_in(cell));
    };
    if (first - table.rows.begin() > 1 && std::ranges::all_of(table.headings, is_unit) &&
        first[-2].cells.size() >= width) {
      const std::vector<std::string> units = std::exchange(table.headings, first[-2].cells);
      for (std::size_t i = 0; i < std::min(units.size(), table.headings.size()); ++i)
        table.headings[i] += " " + units[i];
    }
  }
  table.rows.erase(table.rows.begin(), first);
  return table;
}

// Whether the column counts 0, 1, 2, ... or 1, 2, 3, ...
bool is_counter(const Table& table, std::size_t column) {
  std::optional<double> last;
  std::size_t steps = 0;
  for (const Row& row : table.rows) {
    const auto value = column < row.cells.size() ? to_number(row.cells[column]) : std::nullopt;
    steps += value && (last ? *value == *last + 1 : *value <= 1) ? 1 : 0;
    last = value;
  }
  return steps >= 2 && 10 * steps >= 8 * table.rows.size();
}

bool has_word(std::string_view heading, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(words_of(heading), [&](const std::string& word) {
    return std::ranges::count(wanted, word) > 0;
  });
}

}  // namespace

std::vector<std::string> words_of(std::string_view heading) {
  std::string spaced;
  for (std::size_t i = 0; i < heading.size(); ++i) {
    const auto letter = static_cast<unsigned char>(heading[i]);
    if (i > 0 && std::isupper(letter) != 0 &&
        std::islower(static_cast<unsigned char>(heading[i - 1])) != 0)
      spaced += ' ';
    spaced += letter >= 0x80 || letter == '/' || std::isalpha(letter) != 0 ? heading[i] : ' ';
  }
  std::vector<std::string> words = split(lower_case(spaced), ' ');
  std::erase(words, "");
  return words;
}

std::optional<double> unit_in(std::string_view heading) {
  const std::vector<std::string> words = words_of(heading);
  if (std::ranges::count(words, "per") > 0 && !words.empty() && ns_per_unit(words.back()))
    return std::nullopt;  // a rate
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    const std::string unit = word->substr(0, word->find('/'));  // ms/step
    if (unit == "\xB5s") return 1e3;
    if (unit == "min" && words.size() > 1 && word != words.rbegin()) continue;  // "min time"
    if (const auto scale = ns_per_unit(unit)) return scale;
  }
  return std::nullopt;
}

Table read_table(std::string_view text, const TimingsOptions& options) {
  if (text.starts_with("sep=") && text.size() > 4)
    return table_with(text, text[4]);  // Excel's hint
  for (const char separator : {'\t', ';', '|'}) {
    if (text.find(separator) == std::string_view::npos) continue;
    Table table = table_with(text, separator);
    if (usual_width(table.rows) > 1 ||
        std::ranges::count(text, separator) >= std::ssize(table.rows))
      return table;
  }
  Table lines = table_with(text, '\n');
  const auto whole = std::ranges::count_if(lines.rows, has_numeral);
  if (text.find(',') != std::string_view::npos) {
    Table table = table_with(text, ',');
    const bool one_column = 10 * whole >= 9 * std::ssize(table.rows);
    if (usual_width(table.rows) == 1 && !one_column) return table;
    if (usual_width(table.rows) > 1) {
      // "12,5" on each line is one number or two. Headings, or a first column that counts, settle
      // it.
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

std::size_t choose_column(const Table& table, const TimingsOptions& options) {
  const std::size_t width = usual_width(table.rows);
  const auto heading = [&](std::size_t i) {
    return i < table.headings.size() ? table.headings[i] : std::string{};
  };
  if (!options.column.empty()) {
    for (std::size_t i = 0; i < std::max(width, table.headings.size()); ++i) {
      if (lower_case(heading(i)) == lower_case(options.column) ||
          options.column == std::to_string(i + 1))
        return i;
    }
    throw InputError(unknown_name("column", options.column, table.headings) +
                     fmt::format(" (or a number up to {})", width));
  }

  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < width; ++i) {
    const auto numerals = std::ranges::count_if(table.rows, [&](const Row& row) {
      return i < row.cells.size() && is_numeral(row.cells[i]);
    });
    if (2 * numerals >= std::ssize(table.rows)) columns.push_back(i);
  }
  const auto prefer = [&](auto suits) {
    if (std::ranges::any_of(columns, suits)) std::erase_if(columns, std::not_fn(suits));
  };
  prefer([&](std::size_t i) { return !is_counter(table, i); });
  prefer(
      [&](std::size_t i) { return !has_word(heading(i), {"timestamp", "start", "end", "date"}); });
  prefer([&](std::size_t i) {
    return unit_in(heading(i)) || has_word(heading(i), {"time", "duration", "latency", "elapsed"});
  });
  if (columns.size() == 1) return columns.front();
  if (columns.empty()) throw InputError("no column holds numbers");

  std::vector<std::string> names;
  for (const std::size_t i : std::span{columns}.first(std::min<std::size_t>(columns.size(), 12))) {
    names.push_back(heading(i).empty() ? std::to_string(i + 1) : heading(i));
  }
  throw InputError(fmt::format(
      "{} columns could hold the times ({}); choose one with --column, or a row with --row",
      columns.size(), join(names, ", ")));
}

}  // namespace stepbench::timings
