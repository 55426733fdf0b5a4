#pragma once

#include <span>

#include "stepbench/trace/trace.hpp"

namespace stepbench::host {

/// Makes a background thread of each of `tracks` whose spans show that it does not work for the
/// steps: they run on from one step into the next, or come at any moment of a step, and the steps'
/// thread does not wait for them.
void set_unrelated_threads_apart(std::span<const TrackId> tracks, Trace& trace);

}  // namespace stepbench::host
