#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/trace/source.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// A name without the number at its end: "iteration" for "iteration #12".
std::string_view range_stem(std::string_view name);

/// The few that cover the most time, those that only group first. The events must be in order of
/// track and start, as `read_trace` leaves them.
std::vector<RepeatingRange> repeating_ranges(const Trace& trace);

}  // namespace stepbench
