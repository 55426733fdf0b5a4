#pragma once

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// The first step of `finish`: the statistics, the warm-up's verdict, the ledger, the ops and the
/// verdicts of comparisons. It draws no findings. Throws InputError for parts that cannot be
/// compared.
Result figures_of(Measurement measurement);

}  // namespace stepbench
