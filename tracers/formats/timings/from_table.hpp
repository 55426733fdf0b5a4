#pragma once

#include <vector>

#include "stepbench/tracers/formats/timings/table.hpp"
#include "stepbench/tracers/formats/timings_file.hpp"

namespace stepbench::timings {

/// The times in a table or a log: one series, or one for each metric where a column names them.
std::vector<Timings> from_table(Table table, const TimingsOptions& options);

}  // namespace stepbench::timings
