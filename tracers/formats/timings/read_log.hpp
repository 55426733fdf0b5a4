#pragma once

#include <optional>
#include <string_view>

#include "stepbench/tracers/formats/timings/table.hpp"

namespace stepbench::timings {

/// Reads lines such as "step 1 | loss 0.98 | time 101ms", with a column for each label. Gives
/// nothing if most of the lines with numbers have no label. `named` is a label that must be kept.
std::optional<Table> read_log(std::string_view text, std::string_view named);

}  // namespace stepbench::timings
