#pragma once

#include "stepbench/tracers/formats/timings/table.hpp"
#include "stepbench/tracers/formats/timings_file.hpp"

// What a table's columns hold, by their headings and their values.
namespace stepbench::timings {

/// The column that `options` names, or else the only one that can hold the times.
std::size_t choose_column(const Table& table, const TimingsOptions& options);

/// Whether the column counts 0, 1, 2, ... or 1, 2, 3, ...
bool is_counter(const Table& table, std::size_t column);

}  // namespace stepbench::timings
