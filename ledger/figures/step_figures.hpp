#pragma once

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// `figures_of` for a measurement that has samples and perhaps a trace, and no parts.
Result figures_of_steps(Measurement measurement);

}  // namespace stepbench
