#pragma once

#include "stepbench/result/result.hpp"

namespace stepbench {

/// From the result's ledger and `profile`'s pipeline and stages, sets `result.input` and
/// `result.predicted_step_ns`. The model keeps `model_threads` threads busy.
void predict_pipelines(InputProfile profile, std::int64_t model_threads, Result& result);

}  // namespace stepbench
