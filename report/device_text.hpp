#pragma once

#include <string>
#include <vector>

#include "stepbench/report/attribution_text.hpp"

// What the reports say about the pace and the device, in the same words.
namespace stepbench {

/// "at loop pace" or "at step pace", of a run or of all its arms. Empty where there is no one pace.
std::string pace_text(const Result& result);

/// The pace, the device's time and memory, and the work that a step launched.
std::vector<TextField> device_fields(const Result& result);

/// Each launch of a CUDA graph, with up to `most` of its kernels under it.
TextTable graphs_table(const Result& result, std::size_t most);

/// The arms' device times, and their ratio if they were paired. Empty without device times.
std::vector<std::string> device_phrases(const Result& result, const Comparison& comparison);

}  // namespace stepbench
