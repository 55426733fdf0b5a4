#pragma once

#include <string>
#include <vector>

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Compares results that were measured apart, in pairs by name. One on each side is a pair whatever
/// their names, unless `by_name` is set. A pair with a side that failed gets no ratio. Throws
/// InputError if nothing pairs up, or a side that did not fail has no samples.
Result figures_of_parts(SavedSides sides);

}  // namespace stepbench
