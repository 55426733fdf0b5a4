#include "stepbench/tracers/formats/timings/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <span>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::timings {
namespace {

bool has_word(std::string_view heading, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(words_of(heading), [&](const std::string& word) {
    return std::ranges::count(wanted, word) > 0;
  });
}

std::string heading_of(const Table& table, std::size_t column) {
  return column < table.headings.size() ? table.headings[column] : std::string{};
}

std::string label_of(const Table& table, std::size_t column) {
  const std::string heading = heading_of(table, column);
  return heading.empty() ? std::to_string(column + 1) : heading;
}

std::optional<Numeral> numeral_at(const Row& row, std::size_t column) {
  return column < row.cells.size() ? numeral_in(row.cells[column]) : std::nullopt;
}

bool names_a_rate(std::string_view heading) {
  const std::vector<std::string> words = words_of(heading);
  if (words.empty()) return false;
  const std::size_t slash = words.back().find('/');
  if (slash != std::string::npos) return ns_per_unit(words.back().substr(slash + 1)).has_value();
  if (has_word(heading, {"per"}) && ns_per_unit(words.back())) return true;
  return has_word(words.back(), {"throughput", "qps", "fps", "hz"});
}

bool names_an_instant(std::string_view heading) {
  return has_word(heading, {"timestamp", "start", "end", "date"});
}

// Whether the column holds rising timestamps: times of day, or Unix times in seconds or finer.
bool holds_instants(const Table& table, std::size_t column) {
  std::vector<double> values;
  bool colons = false;
  for (const Row& row : table.rows) {
    const auto numeral = numeral_at(row, column);
    const auto value = numeral ? value_of(*numeral, '.') : std::nullopt;
    if (!value) continue;
    values.push_back(*value);
    colons = row.cells[column].find(':') != std::string::npos;
  }
  if (values.size() < 2 || values.front() == values.back()) return false;
  constexpr std::size_t beyond_chance = 8;  // fewer durations may happen to rise
  constexpr double hour = 3600e9;
  if (colons) {
    if (values.size() < beyond_chance && values.front() < hour) return false;
    const auto midnight = std::ranges::is_sorted_until(values);
    return midnight == values.end() ||
           (midnight[-1] - *midnight > 12 * hour && std::is_sorted(midnight, values.end()));
  }
  return values.size() >= beyond_chance && values.front() > 1e9 &&
         values.back() < 1.01 * values.front() && std::ranges::is_sorted(values);
}

// What a column of numbers holds, if it cannot be the times.
std::string_view other_content(const Table& table, std::size_t column, bool alone) {
  if (names_a_rate(heading_of(table, column))) return "is a rate";
  if (alone) return {};
  if (is_counter(table, column)) return "counts the rows";
  return holds_instants(table, column) ? "holds timestamps" : "";
}

std::size_t named_column(const Table& table, const std::string& name) {
  const std::size_t width = std::max(usual_width(table.rows), table.headings.size());
  for (std::size_t i = 0; i < width; ++i) {
    if (lower_case(heading_of(table, i)) == lower_case(name)) return i;
  }
  for (std::size_t i = 0; i < width; ++i) {
    if (name == std::to_string(i + 1)) return i;
  }
  throw InputError(unknown_name("column", name, table.headings) +
                   fmt::format(" (or a number up to {})", width));
}

}  // namespace

std::vector<std::string> words_of(std::string_view heading) {
  std::string spaced;  // "stepTime" is two words
  for (std::size_t i = 0; i < heading.size(); ++i) {
    if (i > 0 && std::isupper(static_cast<unsigned char>(heading[i])) != 0 &&
        std::islower(static_cast<unsigned char>(heading[i - 1])) != 0)
      spaced += ' ';
    spaced += heading[i];
  }
  std::string folded = fold_case(spaced);
  const auto is_punctuation = [](unsigned char letter) {
    return letter < 0x80 && letter != '/' && std::isalpha(letter) == 0;
  };
  std::ranges::replace_if(folded, is_punctuation, ' ');
  std::vector<std::string> words = split(folded, ' ');
  std::erase(words, "");
  return words;
}

std::optional<double> unit_in(std::string_view heading) {
  if (names_a_rate(heading)) return std::nullopt;
  const std::vector<std::string> words = words_of(heading);
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    const std::string unit = word->substr(0, word->find('/'));                  // ms/step
    if (unit == "min" && words.size() > 1 && word != words.rbegin()) continue;  // "min time"
    if (const auto scale = ns_per_unit(unit)) return scale;
  }
  return std::nullopt;
}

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

std::size_t choose_column(const Table& table, const TimingsOptions& options) {
  if (!options.column.empty()) return named_column(table, options.column);
  const std::size_t width = usual_width(table.rows);
  const auto mostly = [&](auto holds) {
    return 2 * std::ranges::count_if(table.rows, holds) >= std::ssize(table.rows);
  };
  const auto has_unit = [&](std::size_t i) {
    return unit_in(heading_of(table, i)) || mostly([&](const Row& row) {
             const auto numeral = numeral_at(row, i);
             return numeral && numeral->ns_per_unit;
           });
  };
  const auto is_timed = [&](std::size_t i) {
    return has_unit(i) ||
           has_word(heading_of(table, i), {"time", "duration", "latency", "elapsed"});
  };

  std::vector<std::size_t> columns;
  std::vector<std::string> passed_over;
  std::optional<std::size_t> unreadable;
  for (std::size_t i = 0; i < width; ++i) {
    if (!mostly([&](const Row& row) { return numeral_at(row, i).has_value(); })) {
      const std::string heading = heading_of(table, i);
      if (is_timed(i) && !names_an_instant(heading) && lower_case(heading) != "time")
        unreadable = i;
    } else if (const auto content = other_content(table, i, width == 1); !content.empty()) {
      passed_over.push_back(fmt::format("'{}' {}", label_of(table, i), content));
    } else {
      columns.push_back(i);
    }
  }
  // The column that is named like the times holds no numbers. Choose it all the same: that gives
  // an error with the bad cell, where another column would silently give a wrong answer.
  if (unreadable && std::ranges::none_of(columns, is_timed)) return *unreadable;

  const auto prefer = [&](auto suits) {
    if (std::ranges::any_of(columns, suits)) std::erase_if(columns, std::not_fn(suits));
  };
  prefer([&](std::size_t i) { return !names_an_instant(heading_of(table, i)); });
  prefer(is_timed);
  prefer([&](std::size_t i) {
    const std::string heading = heading_of(table, i);
    return words_of(heading).size() != 1 ||
           !has_word(heading, {"step", "epoch", "iter", "iteration", "run", "index"});
  });
  if (columns.size() == 1) return columns.front();
  if (columns.empty() && passed_over.empty()) throw InputError("no column holds numbers");
  if (columns.empty()) {
    passed_over.resize(std::min<std::size_t>(passed_over.size(), 12));
    throw InputError(fmt::format("no column holds times: {}; if one does, name it with --column",
                                 join(passed_over, ", ")));
  }

  std::vector<std::string> names;
  for (const std::size_t i : std::span{columns}.first(std::min<std::size_t>(columns.size(), 12))) {
    names.push_back(label_of(table, i));
  }
  throw InputError(fmt::format(
      "{} columns could hold the times ({}); choose one with --column, or a row with --row",
      columns.size(), join(names, ", ")));
}

}  // namespace stepbench::timings
