#pragma once

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Compares results that were measured apart. One on each side is a pair whatever their names;
/// several are paired by name. Throws InputError if nothing pairs up, or a side has no samples.
///
/// Nothing cancels the machine's drift here, so the interval allows for it: by each side's interval
/// across processes where it has one, and else by `stats::run_to_run_deviation`.
Result figures_of_parts(SavedSides sides);

}  // namespace stepbench
