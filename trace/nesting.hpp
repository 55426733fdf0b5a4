#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// Calls `visit(start_ns, end_ns, event)`, in order of time, for each stretch in which `event` is
/// the innermost of those in `order` that `include` accepts. `order` is (part of)
/// `TraceIndex::events_on`.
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
