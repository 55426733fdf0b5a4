#pragma once

#include "stepbench/cli/command.hpp"
#include "stepbench/report/timings/timings.hpp"

namespace stepbench::cli {

/// --unit, --column, --row and --decimal: how to read someone else's timings.
Flags timings_flags();

TimingsOptions timings_options(const Arguments& arguments);

}  // namespace stepbench::cli
