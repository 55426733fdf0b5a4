#pragma once

#include <string>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

/// The change that stands for a finding's remedy, as `bench whatif` takes it. It is "" where the
/// remedy makes the measurement better, and not the step.
std::string change_for(const Finding& finding, const Result& result);

/// The prediction in `what_if` for exactly that change, or null.
const Prediction* prediction_for(const Result& result, std::string_view change);

}  // namespace stepbench::rules
