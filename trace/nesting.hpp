#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench {

using EventIndex = std::uint32_t;

/// For each track, its events in order of start, the longer first, then as in the trace. Of the
/// events that cover an instant, the last in this order is the innermost.
std::vector<std::vector<EventIndex>> events_by_track(const Trace& trace);

/// Calls `visit(start_ns, end_ns, event)`, in order of time, for each stretch in which `event` is
/// the innermost of those in `order` that `include` accepts.
template <class Include, class Visit>
void for_each_innermost(const Trace& trace, std::span<const EventIndex> order, Include include,
                        Visit visit) {
  std::vector<const Event*> open;
  Ns now = std::numeric_limits<Ns>::min();
  const auto advance_to = [&](Ns time) {
    while (!open.empty() && now < time) {
      const Event& top = *open.back();
      const Ns until = std::min(top.end_ns, time);
      if (now < until) {
        visit(now, until, top);
        now = until;
      }
      if (top.end_ns <= time) open.pop_back();
    }
    now = time;
  };
  for (const EventIndex index : order) {
    const Event& event = trace.events[index];
    if (!include(event)) continue;
    advance_to(event.start_ns);
    open.push_back(&event);
  }
  advance_to(std::numeric_limits<Ns>::max());
}

}  // namespace stepbench
