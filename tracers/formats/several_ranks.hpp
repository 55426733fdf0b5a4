#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "stepbench/tracers/formats/trace_file.hpp"

namespace stepbench::formats {

/// Throws BadTrace if one file may not hold so many ranks.
void check_rank_count(std::size_t count);

/// Calls `finish(position)` for each rank of one file, and returns them. A rank that lacks the
/// steps that the user named is left out with a note, unless all of them do.
std::vector<TraceFile> finish_ranks(std::deque<TraceFile>& ranks,
                                    const std::function<void(std::size_t)>& finish);

}  // namespace stepbench::formats
