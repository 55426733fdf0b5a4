#pragma once

// The JSON text that one stepbench process sends to another.

#include <string>
#include <string_view>

#include "stepbench/result/measurement.hpp"

namespace stepbench {

inline constexpr int result_format = 1;

std::string to_json(const Result& result);
std::string to_json(const Round& round);
/// Throws InputError for anything that `to_json` did not write.
Round round_from_json(std::string_view text);

}  // namespace stepbench
