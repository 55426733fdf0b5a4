#include "stepbench/report/timings/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::timings {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Reads the cell at `at`, and leaves `at` on the character that ended it.
std::string take_cell(std::string_view text, std::size_t& at, char separator, std::size_t& line) {
  const auto ends = [&](char letter) {
    return letter == separator || letter == '\n' || letter == '\r' ||
           (separator == ' ' && letter == '\t');
  };
  while (at < text.size() && (text[at] == ' ' || (text[at] == '\t' && separator != '\t'))) ++at;
  std::string cell;
  if (at < text.size() && text[at] == '"') {
    for (++at; at < text.size(); ++at) {
      if (text[at] == '"') {
        ++at;
        if (at == text.size() || text[at] != '"') break;
      }
      line += text[at] == '\n' ? 1 : 0;
      cell += text[at];
    }
  }
  for (; at < text.size() && !ends(text[at]); ++at) cell += text[at];
  for (std::size_t space = 0; (space = cell.find("\u00a0")) != std::string::npos;)
    cell.replace(space, 2, " ");
  return std::string{trim(cell)};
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

// In a log's line, blanks also part a number from its unit: "step 3: 9.5 ms, loss 0.2".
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

std::vector<Row> split_rows(std::string_view text, char separator) {
  std::vector<Row> rows;
  std::size_t line = 1;
  for (std::size_t at = 0; at < text.size(); ++line) {
    Row row{line, {}};
    const bool comment = text[at] == '#' && !text.substr(at).starts_with(std::string{
                                                '#', separator == ' ' ? '\0' : separator});
    if (comment) at = std::min(text.find_first_of("\r\n", at), text.size());
    for (bool more = true; more; ++at) {
      row.cells.push_back(take_cell(text, at, separator, line));
      more = at < text.size() && text[at] != '\n' && text[at] != '\r';
    }
    if (text.substr(std::min(at - 1, text.size())).starts_with("\r\n")) ++at;
    if (separator == ' ') attach_units(row.cells);
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) rows.push_back(std::move(row));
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
  Numeral numeral{{}, unit == "\xB5s" ? 1e3 : ns_per_unit(unit)};     // µs in Windows-1252
  if (!unit.empty() && !numeral.ns_per_unit) return std::nullopt;

  for (std::string_view rest = cell.substr(0, end); !rest.empty();) {
    std::size_t spacer = 0;
    for (const std::string_view mark : {" ", "'", "’", "\u202f", "\xA0", "_"}) {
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
