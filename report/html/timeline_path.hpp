#pragma once

#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench::html {

/// A time in which the critical path stays on one thread or stream.
struct PathLeg {
  TrackId track = 0;
  Ns start_ns = 0;
  Ns end_ns = 0;
};

/// The critical path of the steps around the typical one, as they were traced, in order of time. It
/// covers about 30,000 events, and is empty where one step has ten times as many.
std::vector<PathLeg> path_on_timeline(const Trace& trace);

}  // namespace stepbench::html
