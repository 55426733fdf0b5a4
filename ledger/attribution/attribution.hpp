#pragma once

#include <optional>

#include "stepbench/ledger/breakdown/savings.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench::attribution {

/// Splits the result's breakdown by phase, layer, line and input stage, and adds what goes with
/// those views. It reads the measurement's trace and peaks. docs/attribution.md has the rules.
void add_attribution(const Measurement& measurement,
                     const std::optional<breakdown::Correction>& correction, Result& result);

}  // namespace stepbench::attribution
