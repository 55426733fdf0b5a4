#include "stepbench/tracers/formats/timings/columns.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include <span>
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/timings/clocks.hpp"
#include "stepbench/tracers/formats/timings/headings.hpp"

namespace stepbench::timings {
namespace {

constexpr std::size_t most_listed = 12;

// What the cells of one column are.
struct Column {
  std::size_t index = 0;
  std::string_view heading{};
  std::size_t numbers = 0;
  bool numeric = false;
  bool timed = false;  // by its heading or its units

  std::string label() const {
    return heading.empty() ? std::to_string(index + 1) : std::string{heading};
  }
};

Column column_at(const Table& table, std::size_t index) {
  Column column{index, heading_of(table, index)};
  std::size_t cells = 0;
  std::size_t with_unit = 0;
  for (const Row& row : table.rows) {
    const std::string_view cell = cell_at(row, index);
    // A failed request has no time, and a line of a log need not have one.
    if (cell.empty() && (table.keyed || !column.heading.empty())) continue;
    ++cells;
    const auto numeral = numeral_in(cell);
    column.numbers += numeral ? 1 : 0;
    with_unit += numeral && numeral->ns_per_unit ? 1 : 0;
  }
  column.numeric = column.numbers > 0 && 2 * column.numbers >= cells;
  column.timed = names_a_time(column.heading) || (with_unit > 0 && 2 * with_unit >= cells);
  return column;
}

// What a column of numbers holds, if it cannot be the times. A clock is judged later.
std::string_view other_content(const Table& table, const Column& column, bool alone,
                               const TimingsOptions& options) {
  if (names_a_rate(column.heading)) return "is a rate";
  if (names_time_left(column.heading)) return "is the time left";
  // A progress bar shows s/it only for the steps that take more than a second.
  if (column.heading == "s/it" && std::ranges::count(table.headings, "it/s") > 0)
    return "covers only the slow steps";
  if (alone) return {};
  if (!column.timed && is_counter(table, column.index)) return "counts the rows";
  if (!options.cumulative && holds_instants(table, column.index)) return "holds timestamps";
  return column.timed && counts_down(table, column.index) ? "counts down" : "";
}

std::size_t width_of(const Table& table) {
  return std::max(usual_width(table.rows), table.headings.size());
}

std::size_t named_column(const Table& table, const std::string& name) {
  const std::size_t width = width_of(table);
  for (std::size_t i = 0; i < width; ++i) {
    if (lower_case(heading_of(table, i)) == lower_case(name)) return i;
  }
  for (std::size_t i = 0; i < width; ++i) {
    if (name == std::to_string(i + 1)) return i;
  }
  throw InputError(unknown_name("column", name, table.headings) +
                   fmt::format(" (or a number up to {})", width));
}

// A name, and then its minimum, maximum and so on.
bool is_table_of_summaries(const Table& table) {
  const auto has = [&](std::string_view word) {
    return std::ranges::any_of(
        table.headings, [&](const std::string& heading) { return has_word(heading, {word}); });
  };
  return !table.keyed && has("min") && has("max") && (has("mean") || has("median") || has("avg")) &&
         !column_at(table, 0).numeric;
}

// Narrows the candidates down, by one preference after another.
void keep_likeliest(const Table& table, const TimingsOptions& options,
                    std::vector<Column>& columns) {
  const auto prefer = [&](auto suits) {
    if (columns.size() > 1 && std::ranges::any_of(columns, suits))
      std::erase_if(columns, std::not_fn(suits));
  };
  prefer([](const Column& column) { return !names_an_instant(column.heading); });
  prefer([](const Column& column) { return column.timed; });
  const std::size_t most = std::ranges::max(columns, {}, &Column::numbers).numbers;
  prefer([&](const Column& column) { return 4 * column.numbers > most; });
  prefer([](const Column& column) { return !names_a_part(column.heading); });
  prefer([](const Column& column) { return !names_an_average(column.heading); });
  prefer([&](const Column& column) {
    return !column.timed || is_cumulative(table, column.index) == options.cumulative;
  });
  prefer([](const Column& column) {
    return column.timed && !column.heading.empty() && names_a_step_time(column.heading);
  });
  prefer([](const Column& column) { return has_word(column.heading, {"last"}); });
  prefer([](const Column& column) {
    return words_of(column.heading).size() != 1 ||
           !has_word(column.heading, {"step", "epoch", "iter", "iteration", "run", "index"});
  });
}

}  // namespace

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
  if (is_table_of_summaries(table)) {
    throw InputError(
        "each row sums up a benchmark of its own, so the rows are no series of times. Give the "
        "tool's JSON, or choose a column with --column");
  }
  const std::size_t width = width_of(table);
  std::vector<Column> columns;
  std::vector<std::string> passed_over;
  std::optional<std::size_t> unreadable;
  for (std::size_t i = 0; i < width; ++i) {
    const Column column = column_at(table, i);
    if (!column.numeric) {
      if (column.timed && !names_an_instant(column.heading) && lower_case(column.heading) != "time")
        unreadable = i;
      continue;
    }
    std::string_view content = other_content(table, column, width == 1, options);
    if (content.empty() && !column.timed && names_a_metric(column.heading) && width > 1)
      content = "is not a time";
    if (content.empty()) {
      columns.push_back(column);
    } else {
      passed_over.push_back(fmt::format("'{}' {}", column.label(), content));
    }
  }
  // The column that is named like the times holds no numbers. Choose it all the same: that gives
  // an error with the bad cell, where another column would silently give a wrong answer.
  if (unreadable && std::ranges::none_of(columns, &Column::timed)) return *unreadable;
  if (columns.empty() && passed_over.empty()) throw InputError("no column holds numbers");
  if (columns.empty()) {
    passed_over.resize(std::min(passed_over.size(), most_listed));
    throw InputError(fmt::format("no column holds times: {}; if one does, name it with --column",
                                 join(passed_over, ", ")));
  }
  keep_likeliest(table, options, columns);
  // A log has all kinds of numbers, so being the only one left does not make one a time.
  const Column& best = columns.front();
  if (columns.size() == 1 && (best.timed || !table.keyed || passed_over.size() < 2))
    return best.index;
  std::vector<std::string> names;
  for (const Column& column : std::span{columns}.first(std::min(columns.size(), most_listed)))
    names.push_back(column.label());
  if (!best.timed && table.keyed) {
    throw InputError(fmt::format("nothing is labelled as a time; choose one of {} with --column",
                                 join(names, ", ")));
  }
  throw InputError(fmt::format(
      "{} columns could hold the times ({}); choose one with --column, or a row with --row",
      columns.size(), join(names, ", ")));
}

}  // namespace stepbench::timings
