#pragma once

#include <string>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// The `bench compare` command that measures a change, if one parameter of the result's workload
/// makes all of it. Otherwise "".
std::string proof_of(const Result& result, const std::string& change);

}  // namespace stepbench
