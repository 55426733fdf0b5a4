#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "stepbench/tracers/formats/timings/table.hpp"

// Columns that hold the reading of a clock, not the time that a step took.
namespace stepbench::timings {

/// Whether the column holds rising timestamps: times of day, or Unix times in seconds or finer.
bool holds_instants(const Table& table, std::size_t column);

/// Whether the column is the time since some start, by its heading and the way in which it rises.
bool is_cumulative(const Table& table, std::size_t column);

/// Whether the column falls steadily, as an estimate of the time left does.
bool counts_down(const Table& table, std::size_t column);

/// The column that numbers the steps of these rows, if one does.
std::optional<std::size_t> step_column(const Table& table, std::span<const Row* const> rows);

/// The times between the `readings` that these rows hold, for one step if the table numbers them.
/// Where the clock or the count starts again, there is none. Throws InputError if the clock is too
/// coarse.
std::vector<double> times_between(const Table& table, std::span<const Row* const> rows,
                                  std::span<const double> readings);

}  // namespace stepbench::timings
