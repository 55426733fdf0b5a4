#include "stepbench/tracers/formats/timings/clocks.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <utility>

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

// The clocks of several ranks in one log fall a little from line to line, and still rise overall.
bool is_shared_clock(std::span<const double> values, std::string_view heading) {
  const double range = values.back() - values.front();
  const auto falls_far = [&](double before, double after) { return before - after > range / 20; };
  return names_a_clock(heading) && values.back() > 4 * values.front() &&
         std::ranges::adjacent_find(values, falls_far) == values.end() &&
         values[values.size() / 2] - values.front() > range / 4;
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
  if (is_shared_clock(values, heading)) return true;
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
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    if (!names_a_step(table.headings[column])) continue;
    std::vector<double> numbers;
    for (const Row* row : rows) {
      if (const auto number = to_number(cell_at(*row, column))) numbers.push_back(*number);
    }
    const Moves moves = moves_of(numbers);
    if (numbers.size() != rows.size() || moves.rises <= 2 * (moves.falls + moves.restarts))
      continue;
    // Weights & Biases counts its own calls in `_step`.
    if (!found || table.headings[*found] == "_step") found = column;
  }
  return found;
}

std::vector<double> times_between(const Table& table, std::span<const Row* const> rows,
                                  std::span<const double> readings) {
  const std::optional<std::size_t> numbered = step_column(table, rows);
  const auto step_of = [&](std::size_t i) {
    return numbered ? *to_number(cell_at(*rows[i], *numbered)) : static_cast<double>(i);
  };
  std::vector<double> times;
  // Where several ranks log each step, its first row counts.
  for (std::size_t i = 1, first = 0; i < rows.size(); ++i) {
    const double steps = step_of(i) - step_of(first);
    if (steps == 0) continue;
    const double before = readings[std::exchange(first, i)];
    if (steps < 0 || readings[i] < before) continue;
    if (readings[i] == before) {
      throw InputError(fmt::format(
          "line {}: the clock has not moved since the row before, so it is too coarse to time "
          "these steps",
          rows[i]->line));
    }
    times.push_back(std::round(readings[i] - before) / steps);
  }
  return times;
}

}  // namespace stepbench::timings
