#pragma once

#include <cstdint>
#include <span>

#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// What a framework says about an iterator that its graph draws from.
struct Fetches {
  /// The latest times from the end of one fetch to the start of the next, in order.
  std::span<const Ns> gaps_ns{};
  Ns paused_ns = 0;  ///< just after the last step that those are of
  std::int64_t taken =
      0;  ///< how many fetches followed (1 or more), in all the trace's later steps
};

/// Gives the last measured steps an `input_wait_counter`: the time from one step's start to the
/// next, less the gaps. It adds none unless each step fetches equally often.
void add_fetch_waits(const Fetches& fetches, Trace& trace);

}  // namespace stepbench
