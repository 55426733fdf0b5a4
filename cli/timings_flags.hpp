#pragma once

#include "stepbench/cli/command.hpp"
#include "stepbench/tracers/formats/timings/timings.hpp"

namespace stepbench::cli {

/// --unit, --column, --row and --decimal: how to read someone else's timings.
Flags timings_flags();

TimingsOptions timings_options(const Arguments& arguments);

}  // namespace stepbench::cli
