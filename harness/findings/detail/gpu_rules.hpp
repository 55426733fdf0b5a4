#pragma once

#include <optional>

#include "stepbench/harness/result.hpp"

// Rules for a live run on a GPU.
namespace stepbench::rules {

std::optional<Finding> gpu_not_traced(const Result& result);
std::optional<Finding> gpu_records_lost(const Result& result);
std::optional<Finding> gpu_throttled(const Result& result);
std::optional<Finding> pageable_input(const Result& result);

}  // namespace stepbench::rules
