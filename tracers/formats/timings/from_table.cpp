#include "stepbench/tracers/formats/timings/from_table.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/timings/clocks.hpp"
#include "stepbench/tracers/formats/timings/columns.hpp"
#include "stepbench/tracers/formats/timings/failures.hpp"
#include "stepbench/tracers/formats/timings/headings.hpp"

namespace stepbench::timings {
namespace {

struct Entry {
  const Row* row;
  std::string_view cell;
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
                  marked->row->line, marked->cell));
}

// The cells of the rows that hold a time. The others are counted in `series`.
std::vector<Entry> entries_of(const Table& table, std::size_t column, Timings& series) {
  std::vector<Entry> entries;
  const Failures failures{table};
  std::string first_failure;
  const std::size_t last_line =
      table.keyed ? table.rows.back().line : last_data_line(table, column);
  const bool has_summaries = !table.keyed && !is_summary(table.rows.front());
  for (const Row& row : table.rows) {
    const std::string_view cell = cell_at(row, column);
    const bool missing =
        is_one_of(lower_case(cell), {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"});
    const bool aside =
        row.cells == table.headings || row.line > last_line || (has_summaries && is_summary(row));
    if (const std::string failure = aside ? "" : failures.of(row); !failure.empty()) {
      if (series.failed++ == 0) first_failure = fmt::format("line {} has {}", row.line, failure);
    } else if (aside || missing) {
      ++series.skipped;
    } else if (auto numeral = numeral_in(cell)) {
      entries.push_back({&row, cell, std::move(*numeral)});
    } else {
      throw InputError(fmt::format("line {}: '{:.60}' is not a number", row.line, cell));
    }
  }
  if (series.failed > 0) {
    series.error = fmt::format("{} of {} runs or requests failed; {}", series.failed,
                               series.failed + std::ssize(entries), first_failure);
  }
  if (series.skipped > 0) {
    series.notes.push_back(fmt::format(
        "{}: {}", table.keyed ? "lines with no such value" : "rows skipped, as empty or totals",
        series.skipped));
  }
  return entries;
}

void add_times(const std::vector<Entry>& entries, char separator, const TimingsOptions& options,
               Timings& series) {
  const char mark = decimal_mark(entries, separator, options);
  const auto unit = options.ns_per_unit ? options.ns_per_unit : unit_in(series.name);
  const auto with_unit = std::ranges::count_if(
      entries, [](const Entry& entry) { return entry.numeral.ns_per_unit.has_value(); });
  for (const Entry& entry : entries) {
    const auto value = value_of(entry.numeral, mark);
    if (!value || *value < 0) {
      throw InputError(fmt::format(
          "line {}: '{}' is {}", entry.row->line, entry.cell,
          value ? "negative, and a time cannot be" : "not written like the other numbers"));
    }
    if (with_unit > 0 && !unit && !entry.numeral.ns_per_unit) {
      throw InputError(fmt::format("line {}: '{}' has no unit, and others do; give it with --unit",
                                   entry.row->line, entry.cell));
    }
    series.times_ns.push_back(*value * entry.numeral.ns_per_unit.value_or(unit.value_or(1)));
  }
  if (unit || with_unit > 0 || entries.empty()) return;
  // A file that is one whole number is what a shell's `date +%s%N` arithmetic leaves.
  if (entries.size() > 1 || !series.name.empty() ||
      entries.front().cell.find_first_not_of("0123456789") != std::string_view::npos)
    throw InputError(std::string{no_unit_message});
  series.notes.emplace_back("the one number has no unit, and is taken as nanoseconds: see --unit");
}

// Takes differences where the user or the heading says that the column is a clock. Where only its
// values do, it asks.
void undo_clock(const Table& table, std::size_t column, const std::vector<Entry>& entries,
                const TimingsOptions& options, Timings& series) {
  std::vector<const Row*> rows;
  rows.reserve(entries.size());
  for (const Entry& entry : entries) rows.push_back(entry.row);
  const bool numbered = step_column(table, rows).has_value();
  if (!options.cumulative) {
    if (!is_cumulative(table, column)) return;
    const bool says_so = names_a_clock(series.name);
    if (!says_so && (!options.column.empty() || (series.name.empty() && is_counter(table, column))))
      return;
    if (!says_so || !numbered) {
      throw InputError(fmt::format(
          "{} only rises, like a running clock. If it is one, and each row is a step, say "
          "--cumulative{}",
          series.name.empty() ? "the column" : "'" + series.name + "'",
          says_so
              ? ""
              : fmt::format(". If these are the steps' own times, say --column {}", column + 1)));
    }
  }
  series.times_ns = times_between(table, rows, series.times_ns);
  series.notes.push_back(
      fmt::format("the column is a running clock, so each sample is the time between two rows{}",
                  numbered ? ", divided by the steps between them" : ""));
}

Timings series_of(const Table& table, const TimingsOptions& options) {
  if (table.rows.empty()) return {};
  const std::size_t column = choose_column(table, options);
  Timings series{.name = std::string{heading_of(table, column)}};
  if (numeral_in(series.name)) series.name.clear();
  if (names_time_left(series.name))
    throw InputError(fmt::format("'{}' is the time left, not a step's time", series.name));
  const std::vector<Entry> entries = entries_of(table, column, series);
  add_times(entries, table.separator, options, series);
  undo_clock(table, column, entries, options, series);
  return series;
}

}  // namespace

std::vector<Timings> from_table(Table table, const TimingsOptions& options) {
  const auto metric = std::ranges::find_if(table.headings, [](const std::string& heading) {
    return is_one_of(lower_case(heading), {"metric", "metric_name", "tag"});
  });
  if (metric == table.headings.end()) return {series_of(table, options)};

  // Each row holds one metric, as in k6's files. Only those that are times are series.
  const auto column = static_cast<std::size_t>(metric - table.headings.begin());
  std::vector<std::string> order;
  std::map<std::string, std::vector<Row>> groups;
  for (const Row& row : table.rows) {
    const std::string name{cell_at(row, column)};
    if (!groups.contains(name) && !names_a_time(name)) continue;
    if (!groups.contains(name)) order.push_back(name);
    groups[name].push_back(row);
  }
  if (order.empty()) return {series_of(table, options)};
  std::vector<Timings> all;
  for (const std::string& name : order) {
    table.rows = std::move(groups[name]);
    TimingsOptions own = options;
    if (!own.ns_per_unit) own.ns_per_unit = unit_in(name);
    all.push_back(series_of(table, own));
    all.back().name = name;
  }
  return all;
}

}  // namespace stepbench::timings
