#include "stepbench/tracers/formats/timings/cells.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include "stepbench/support/csv.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::timings {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// A line that starts with #, unless # is a whole cell: the heading of a column of row numbers.
bool is_comment(std::string_view text, char separator) {
  return text.starts_with('#') && (separator == ' ' || !text.substr(1).starts_with(separator));
}

// Empty, or part of the line below the headings of a Markdown or terminal table.
bool is_ruling(const std::string& cell) {
  return cell.size() != 1 && cell.find_first_not_of("-=+:") == std::string::npos;
}

// As Python, pandas and spreadsheets write a duration: "0:00:12.5", "1 days 00:00:01", "01:02.5".
std::optional<Numeral> sexagesimal_in(std::string_view cell) {
  double days = 0;
  if (const std::size_t word = cell.find(" day"); word != std::string_view::npos) {
    days = to_number(cell.substr(0, word)).value_or(-1);
    cell.remove_prefix(cell.rfind(' ') + 1);
  }
  const std::vector<std::string> fields = split(cell, ':');
  if (days < 0 || fields.size() < 2 || fields.size() > 3 ||
      cell.find_first_not_of("0123456789:.") != std::string_view::npos)
    return std::nullopt;
  double seconds = 0;
  for (const std::string& field : fields) {
    const auto value = to_number(field);
    if (!value || (&field != fields.data() && *value >= 60)) return std::nullopt;
    seconds = 60 * seconds + *value;
  }
  return Numeral{fmt::format("{:.0f}", (86400 * days + seconds) * 1e9), 1};
}

// Splitting "step 3: 9.5 ms, loss 0.2" at blanks separates 9.5 from its unit. This rejoins them.
void attach_units(std::vector<std::string>& words) {
  std::vector<std::string> cells;
  for (std::string& word : words) {
    if (word.ends_with(',')) word.pop_back();
    if (!cells.empty() && !word.empty() && !is_digit(word.front()) && to_number(cells.back()) &&
        numeral_in(cells.back() + " " + word)) {
      cells.back() += " " + word;
    } else {
      cells.push_back(std::move(word));
    }
  }
  words = std::move(cells);
}

}  // namespace

InputError too_many_cells(std::size_t line, std::size_t cells, std::size_t expected) {
  return InputError{fmt::format(
      "line {} has {} cells where {} are expected, so its columns cannot be told apart. Put a "
      "number with a decimal comma, or text with a separator in it, in double quotes",
      line, cells, expected)};
}

std::vector<Row> split_rows(std::string_view text, char separator) {
  std::vector<Row> rows;
  std::size_t line = 1;
  while (!text.empty()) {
    Row row{line, {}};
    const std::string_view before = text;
    if (is_comment(text, separator)) {
      take_line(text);
    } else {
      row.cells = take_csv_record(text, separator);
    }
    std::string_view taken = before.substr(0, before.size() - text.size());
    for (; !taken.empty(); ++line) take_line(taken);
    for (std::string& cell : row.cells) {
      if (cell.find("\u00a0") != std::string::npos) boost::replace_all(cell, "\u00a0", " ");
      cell = std::string{trim(cell)};
    }
    if (separator == ' ') attach_units(row.cells);
    row.width = row.cells.size();
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!std::ranges::all_of(row.cells, is_ruling)) rows.push_back(std::move(row));
  }
  return rows;
}

std::optional<Numeral> numeral_in(std::string_view cell) {
  constexpr std::size_t longest = 64;
  if (cell.starts_with('\'')) cell.remove_prefix(1);  // a spreadsheet's mark for "keep as text"
  std::size_t end = cell.find_last_of("0123456789") + 1;
  if (end == 0 || cell.size() > longest) return std::nullopt;
  if (cell.find(':') != std::string_view::npos) return sexagesimal_in(cell);
  if (cell.substr(end).starts_with('.')) ++end;
  std::string_view unit = trim(cell.substr(end));
  if (!unit.starts_with('/')) unit = unit.substr(0, unit.find('/'));  // ms/step
  Numeral numeral{{}, ns_per_unit(unit)};
  if (!unit.empty() && !numeral.ns_per_unit) return std::nullopt;

  for (std::string_view rest = cell.substr(0, end); !rest.empty();) {
    std::size_t spacer = 0;
    for (const std::string_view mark : {" ", "'", "’", "\u202f", "_"}) {
      if (rest.starts_with(mark)) spacer = mark.size();
    }
    if (spacer == 0) {
      numeral.digits += rest.front();
    } else if (numeral.digits.empty() || numeral.digits.find_first_of(".,") != std::string::npos ||
               std::min(rest.find_first_not_of("0123456789", spacer), rest.size()) != spacer + 3) {
      return std::nullopt;
    }
    rest.remove_prefix(std::max<std::size_t>(spacer, 1));
  }
  if (!value_of(numeral, '.') && !value_of(numeral, ',')) return std::nullopt;
  return numeral;
}

std::optional<double> value_of(const Numeral& numeral, char decimal) {
  const char grouping = decimal == '.' ? ',' : '.';
  const std::string& digits = numeral.digits;
  const std::string_view whole = std::string_view{digits}.substr(0, digits.find(decimal));
  if (whole.find(grouping) != std::string_view::npos) {
    // 1,234,567, or 12,34,567 as in India; never 0,123.
    const auto groups = split(whole, grouping);
    for (const std::string& group : groups) {
      const bool first = &group == &groups.front();
      const std::size_t least = first ? 1 : &group == &groups.back() ? 3 : 2;
      if (group.size() < least || group.size() > 3 || (first && group[0] == '0'))
        return std::nullopt;
      if (!first && !std::ranges::all_of(group, is_digit)) return std::nullopt;
    }
  }
  if (digits.find(grouping, whole.size()) != std::string::npos) return std::nullopt;
  std::string plain = digits;
  std::erase(plain, grouping);
  std::ranges::replace(plain, decimal, '.');
  return to_number(plain);
}

}  // namespace stepbench::timings
