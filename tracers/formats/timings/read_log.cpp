#include "stepbench/tracers/formats/timings/read_log.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "stepbench/support/csv.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/timings/headings.hpp"
#include "stepbench/tracers/formats/timings/keyed_table.hpp"

namespace stepbench::timings {
namespace {

constexpr std::size_t most_values_in_line = 200;

bool digit_at(std::string_view line, std::size_t at) {
  return at < line.size() && line[at] >= '0' && line[at] <= '9';
}

bool letter_at(std::string_view line, std::size_t at) {
  return at < line.size() &&
         (std::isalpha(static_cast<unsigned char>(line[at])) != 0 || line[at] == '_');
}

// A terminal's colours: ESC [ 32 m.
std::string without_colours(std::string_view line) {
  std::string plain;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line.substr(at).starts_with("\x1b[")) {
      at = std::min(line.find_first_not_of("0123456789;", at + 2), line.size());
    } else {
      plain += line[at];
    }
  }
  return plain;
}

// The end of the number that starts at `at`. It may be 1.5e-3, 1,234.5 or 0:12:30.
std::size_t end_of_number(std::string_view line, std::size_t at) {
  for (++at; at < line.size(); ++at) {
    const char letter = line[at];
    if (digit_at(line, at)) continue;
    if ((letter == '.' || letter == ',' || letter == ':') && digit_at(line, at + 1)) continue;
    if (letter != 'e' && letter != 'E') break;
    const bool has_sign =
        line.substr(at + 1).starts_with('-') || line.substr(at + 1).starts_with('+');
    if (!digit_at(line, at + (has_sign ? 2 : 1))) break;
    at += has_sign ? 1 : 0;
  }
  return at;
}

// The word after a number, if it is a unit of time or a rate: "ms", "s/it", "samples/s".
std::string_view unit_after(std::string_view rest) {
  const std::size_t start = rest.starts_with(' ') ? 1 : 0;
  const std::size_t end = std::min(rest.find_first_of(" \t,;|()[]{}'\"=:", start), rest.size());
  std::string_view word = rest.substr(start, end - start);
  if (word.ends_with('.')) word.remove_suffix(1);
  const std::string_view after = rest.substr(end);
  const bool labels_next = after.starts_with(':') || after.starts_with('=') ||
                           (start == 1 && after.starts_with(' ') && digit_at(after, 1) &&
                            (word == "min" || word.find('/') != std::string_view::npos));
  const bool is_unit = ns_per_unit(word.substr(0, word.find('/'))) ||
                       (word.find('/') != std::string_view::npos && names_a_rate(word));
  return is_unit && !labels_next ? rest.substr(0, start + word.size()) : "";
}

// The words just before a value: "time" in "…, 'time': ".
std::string_view label_in(std::string_view before) {
  before = before.substr(0, before.find_last_not_of(" \t:='\"[") + 1);
  if (before.ends_with('(')) return {};
  for (const std::string_view boundary :
       {"|", ",", ";", "\t", "  ", " - ", ": ", "{", "'", "\"", "]"}) {
    const std::size_t at = before.rfind(boundary);
    // "time [ms]" keeps its unit.
    if (at != std::string_view::npos && !(boundary == "]" && before.ends_with(']')))
      before.remove_prefix(at + boundary.size());
  }
  std::size_t first = 0;
  while (first < before.size() && !letter_at(before, first)) ++first;
  constexpr std::size_t longest = 60;
  return before.size() - first > longest ? "" : before.substr(first);
}

struct Value {
  std::string label;
  std::string cell;
  bool labelled = false;
  bool bare_time = false;  // it has a unit of time, and no label
};

Value value_with(std::string_view label, std::string_view number, std::string_view unit,
                 std::size_t position) {
  Value value{std::string{label}, fmt::format("{}{}", number, unit), !label.empty()};
  const std::string_view word = trim(unit);
  // Keras changes from us/step to ms/step as the times do, so the unit cannot be the label.
  if (label.empty() && word.ends_with("/step") && !names_a_rate(word)) {
    value = {"step time", value.cell, true};
  } else if (word.find('/') != std::string_view::npos && (label.empty() || names_a_rate(word))) {
    value = {std::string{word}, std::string{number}, true};
  } else if (label.empty()) {
    value.label = fmt::format("number {}", position);
    value.bare_time = !word.empty();
  }
  return value;
}

// "1m 22s" or "2h 5m 3.5s" at `at`: its seconds, and where it ends.
std::optional<std::pair<double, std::size_t>> compound_time(std::string_view line, std::size_t at) {
  double seconds = 0;
  std::size_t parts = 0;
  std::size_t end = at;
  for (const auto& [letter, scale] : {std::pair{'h', 3600}, {'m', 60}, {'s', 1}}) {
    if (!digit_at(line, at)) break;
    const std::size_t unit = end_of_number(line, at);
    const std::optional<double> number = to_number(line.substr(at, unit - at));
    const std::size_t after = unit + (line.substr(unit).starts_with("min") ? 3 : 1);
    if (!number || !line.substr(unit).starts_with(letter) || letter_at(line, after)) continue;
    seconds += *number * scale;
    ++parts;
    end = after;
    at = end + (line.substr(end).starts_with(' ') ? 1 : 0);
  }
  return parts > 1 ? std::optional{std::pair{seconds, end}} : std::nullopt;
}

std::vector<Value> values_in_line(std::string_view line) {
  std::vector<Value> values;
  std::size_t last_end = 0;
  for (std::size_t at = 0; at < line.size() && values.size() < most_values_in_line;) {
    if (letter_at(line, at)) {  // digits in a word, as in top1, are not values
      while (letter_at(line, at) || digit_at(line, at)) ++at;
      continue;
    }
    const bool opens = at == 0 || !digit_at(line, at - 1);
    const bool has_prefix = opens && (line[at] == '-' || line[at] == '.') && digit_at(line, at + 1);
    if (!digit_at(line, at) && !has_prefix) {
      ++at;
      continue;
    }
    const auto compound = compound_time(line, at);
    const std::size_t end = compound ? compound->second : end_of_number(line, at);
    const std::string_view unit = compound ? "" : unit_after(line.substr(end));
    const std::string_view before = line.substr(last_end, at - last_end);
    Value value = value_with(label_in(before), line.substr(at, end - at), unit, values.size() + 1);
    if (compound)
      value = value_with(label_in(before), fmt::to_string(compound->first), "s", values.size() + 1);
    // "2k" is not 2 of the file's unit.
    if (unit.empty() && letter_at(line, end)) value.cell += line[end];
    // In "Time 0.31 (0.47)" the second is a running average, and in "[00:10<00:50" both are clocks.
    const bool aside = !value.labelled && (trim(before).ends_with('(') || before.ends_with('<') ||
                                           value.cell.find(':') != std::string::npos);
    if (!aside && std::ranges::count(values, value.label, &Value::label) == 0)
      values.push_back(std::move(value));
    at = last_end = end + unit.size();
  }
  // The one time in a line such as "step 3: 1.5 ms" is the step's.
  const auto is_timed = [](const Value& value) {
    return value.bare_time || names_a_time(value.label);
  };
  const auto bare = std::ranges::find_if(values, &Value::bare_time);
  if (bare != values.end() && std::ranges::count_if(values, is_timed) == 1)
    bare->label = "step time";
  return values;
}

}  // namespace

std::optional<Table> read_log(std::string_view text, std::string_view named) {
  KeyedTable table;
  std::size_t with_numbers = 0;
  std::size_t with_labels = 0;
  constexpr std::size_t enough_to_tell = 2000;
  for (std::size_t line = 1; !text.empty(); ++line) {
    std::vector<Value> values = values_in_line(without_colours(trim(take_line(text))));
    if (values.empty()) continue;
    with_labels += std::ranges::any_of(values, &Value::labelled) ? 1 : 0;
    ++with_numbers;
    if (with_numbers == enough_to_tell && 2 * with_labels <= with_numbers) return std::nullopt;
    table.start_row(line);
    for (Value& value : values) table.add(std::move(value.label), std::move(value.cell));
  }
  if (2 * with_labels <= with_numbers) return std::nullopt;
  return std::move(table).take(named);
}

}  // namespace stepbench::timings
