#pragma once

#include "stepbench/tracers/formats/timings/table.hpp"
#include "stepbench/tracers/formats/timings_file.hpp"

namespace stepbench::timings {

/// Finds the separator, and where the data starts.
Table read_table(std::string_view text, const TimingsOptions& options);

}  // namespace stepbench::timings
