#pragma once

#include <string>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// How the work, or one of its ranks, crashed, failed or was cut short. Empty if none did.
std::string failure_of(const Result& result);

}  // namespace stepbench
