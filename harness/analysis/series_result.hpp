#pragma once

#include "stepbench/result/result.hpp"
#include "stepbench/stats/precision.hpp"
#include "stepbench/tracers/formats/timings/timings.hpp"

namespace stepbench {

/// The result for times that were measured elsewhere, from the first call on. If they settle, those
/// before that are the warm-up and the rest are the samples. If they do not, all are samples. The
/// result of a benchmark that failed is incomplete.
Result result_of(Timings timings, double precision = stats::default_precision);

}  // namespace stepbench
