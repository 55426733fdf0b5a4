#pragma once

#include <functional>

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// Adds what only a workload knows to a result that has its figures; see `Workload::explain`.
using Explain = std::function<void(Result&)>;

/// Makes the Result of any measurement, in three steps: the figures, `explain`, and the findings.
/// Every command ends here, so what is added to one of these steps reaches them all.
///
/// `explain` is called only for a complete measurement. If it throws, the result is incomplete.
Result finish(Measurement measurement, const Explain& explain = {});

}  // namespace stepbench
