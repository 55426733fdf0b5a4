#pragma once

#include <optional>

#include "stepbench/result/result.hpp"

// The rules about time outside ops, in sampling_rules.cpp.
namespace stepbench::rules {

std::optional<Finding> overhead_bound(const Result& result);
std::optional<Finding> host_copies(const Result& result);
std::optional<Finding> garbage_collection(const Result& result);
std::optional<Finding> retraced(const Result& result);
std::optional<Finding> sampler_refused(const Result& result);

}  // namespace stepbench::rules
