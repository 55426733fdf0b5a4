#pragma once

#include "stepbench/harness/registry.hpp"

namespace stepbench {

/// One matrix product whose cost is in proportion to `rows`, for calibration.
WorkloadSpec matmul_spec();

}  // namespace stepbench
