#pragma once

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// A row for each case: its run, its comparison, or the side that alone has it. The intervals hold
/// for all comparisons together.
Result figures_of_parts(SuiteParts parts);

}  // namespace stepbench
