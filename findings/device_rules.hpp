#pragma once

#include <optional>

#include "stepbench/result/result.hpp"

// Rules about how a host drives its devices, for live runs and imported traces alike.
namespace stepbench::rules {

std::optional<Finding> launch_bound(const Result& result);
std::optional<Finding> copy_heavy(const Result& result);
std::optional<Finding> needless_sync(const Result& result);
std::optional<Finding> exposed_communication(const Result& result);
std::optional<Finding> recompilation(const Result& result);

}  // namespace stepbench::rules
