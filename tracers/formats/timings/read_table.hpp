#pragma once

#include "stepbench/tracers/formats/timings/table.hpp"
#include "stepbench/tracers/formats/timings_file.hpp"

namespace stepbench::timings {

/// Finds the separator and where the data starts, or the labels of a log. Throws InputError for a
/// row with more cells than the header.
Table read_table(std::string_view text, const TimingsOptions& options);

}  // namespace stepbench::timings
