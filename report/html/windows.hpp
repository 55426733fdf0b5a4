#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench::html {

/// A stretch of a trace. The page has every event that overlaps it or touches its ends.
struct Window {
  Ns start_ns = 0;
  Ns end_ns = 0;
};

/// From the trace's first instant to its last.
Window extent_of(const Trace& trace);

/// The step of median length in the phase that has the ledger, or null if there are no steps.
const Step* typical_step(const Trace& trace);

/// What the page keeps of a trace, disjoint and in order: all of it if it has at most `max_events`.
/// Otherwise whole steps, while they fit: those around the typical one, the very first, and then
/// `wanted` from the slowest down. Of a step that is too large by itself, it keeps the beginning.
std::vector<Window> choose_windows(const Trace& trace, std::vector<const Step*> wanted,
                                   std::int64_t max_events);

/// Whether [start_ns, end_ns] touches any of `windows`.
bool touches(std::span<const Window> windows, Ns start_ns, Ns end_ns);

}  // namespace stepbench::html
