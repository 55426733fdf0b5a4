#include "stepbench/tracers/formats/timings/clocks.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/timings/headings.hpp"

namespace stepbench::timings {
namespace {

constexpr std::size_t beyond_chance = 8;  // fewer durations may happen to rise

std::vector<double> values_in(const Table& table, std::size_t column) {
  std::vector<double> values;
  for (const Row& row : table.rows) {
    const auto numeral = numeral_in(cell_at(row, column));
    if (!numeral) continue;
    const auto value = value_of(*numeral, '.');
    values.push_back((value ? *value : value_of(*numeral, ',').value_or(0)) *
                     numeral->ns_per_unit.value_or(1));
  }
  return values;
}

struct Moves {
  std::size_t rises = 0;
  std::size_t restarts = 0;  // falls to near the start, as at a new epoch
  std::size_t falls = 0;     // all others
};

Moves moves_of(std::span<const double> values) {
  Moves moves;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] > values[i - 1]) ++moves.rises;
    if (values[i] < values[i - 1]) ++(2 * values[i] < values[i - 1] ? moves.restarts : moves.falls);
  }
  return moves;
}

// A few readings pass for a clock only if they count from zero in similar strides.
bool rises_in_strides(std::span<const double> values) {
  if (values.size() < 3) return false;
  const double stride = (values.back() - values.front()) / static_cast<double>(values.size() - 1);
  const auto uneven = [&](double before, double after) {
    return after - before < stride / 2 || after - before > 2 * stride;
  };
  return stride > 0 && values.front() < 2 * stride &&
         std::ranges::adjacent_find(values, uneven) == values.end();
}

}  // namespace

bool holds_instants(const Table& table, std::size_t column) {
  const std::vector<double> values = values_in(table, column);
  if (values.size() < 2 || values.front() == values.back()) return false;
  constexpr double hour = 3600e9;
  if (std::ranges::any_of(table.rows, [&](const Row& row) {
        return cell_at(row, column).find(':') != std::string_view::npos;
      })) {
    if (values.front() < hour) return false;
    const auto midnight = std::ranges::is_sorted_until(values);
    return midnight == values.end() ||
           (midnight[-1] - *midnight > 12 * hour && std::is_sorted(midnight, values.end()));
  }
  return values.size() >= beyond_chance && values.front() > 1e9 &&
         values.back() < 1.01 * values.front() && std::ranges::is_sorted(values);
}

bool is_cumulative(const Table& table, std::size_t column) {
  const std::string_view heading = heading_of(table, column);
  if (has_word(heading, {"cum", "cumulative", "uptime"})) return true;
  if (names_a_duration(heading)) return false;
  const std::vector<double> values = values_in(table, column);
  if (values.size() < beyond_chance) return names_a_clock(heading) && rises_in_strides(values);
  const Moves moves = moves_of(values);
  if (moves.falls > 0 || moves.rises < 3 || beyond_chance * moves.restarts > moves.rises)
    return false;
  // A coarse timer gives many equal durations, so only its name makes that a clock.
  if (names_a_clock(heading)) return true;
  return 2 * moves.rises >= values.size() &&
         (!heading.empty() || std::ranges::max(values) >= 4 * values.front());
}

bool counts_down(const Table& table, std::size_t column) {
  if (names_a_duration(heading_of(table, column))) return false;
  const std::vector<double> values = values_in(table, column);
  if (values.size() < beyond_chance || values.front() == values.back() ||
      !std::ranges::is_sorted(values, std::greater{}))
    return false;
  // A warm-up falls fast at first, and then levels off.
  const double fallen = values.front() - values[values.size() / 2];
  return std::abs(fallen / (values.front() - values.back()) - 0.5) < 0.1 &&
         2 * moves_of(values).falls >= values.size();
}

std::optional<std::size_t> step_column(const Table& table, std::span<const Row* const> rows) {
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    if (!names_a_step(table.headings[column])) continue;
    std::vector<double> numbers;
    for (const Row* row : rows) {
      if (const auto number = to_number(cell_at(*row, column))) numbers.push_back(*number);
    }
    if (numbers.size() == rows.size() && 2 * moves_of(numbers).rises >= rows.size()) return column;
  }
  return std::nullopt;
}

std::vector<double> times_between(const Table& table, std::span<const Row* const> rows,
                                  std::span<const double> readings) {
  const std::optional<std::size_t> numbered = step_column(table, rows);
  const auto step_of = [&](std::size_t i) {
    return numbered ? *to_number(cell_at(*rows[i], *numbered)) : static_cast<double>(i);
  };
  std::vector<double> times;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double steps = step_of(i) - step_of(i - 1);
    if (steps <= 0 || readings[i] < readings[i - 1]) continue;
    if (readings[i] == readings[i - 1]) {
      throw InputError(fmt::format(
          "line {}: the clock has not moved since the row before, so it is too coarse to time "
          "these steps",
          rows[i]->line));
    }
    times.push_back(std::round(readings[i] - readings[i - 1]) / steps);
  }
  return times;
}

}  // namespace stepbench::timings
