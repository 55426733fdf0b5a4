#include <algorithm>
#include <utility>

#include "stepbench/tracers/formats/finishing.hpp"

namespace stepbench::formats {
namespace {

// The last event of a track to start by that time. The events must be sorted.
Event* last_to_start(Trace& trace, TrackId track, Ns time_ns) {
  const auto next = std::ranges::upper_bound(
      trace.events, std::pair{track, time_ns}, {},
      [](const Event& event) { return std::pair{event.track, event.start_ns}; });
  return next != trace.events.begin() && next[-1].track == track ? &next[-1] : nullptr;
}

}  // namespace

void drop_containers(Trace& trace, const std::set<NameId>& names) {
  if (names.empty()) return;
  std::vector<Event>& events = trace.events;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const Event& event = events[i];
    const bool encloses = i + 1 < events.size() && events[i + 1].track == event.track &&
                          events[i + 1].start_ns < event.end_ns;
    if (!encloses || event.kind != EventKind::kernel || !names.contains(event.name))
      events[kept++] = event;
  }
  events.resize(kept);
}

void take_flows_as_launches(Trace& trace) {
  if (std::ranges::any_of(trace.events, &Event::correlation)) return;
  std::uint32_t last_id = 0;
  std::erase_if(trace.links, [&](const Link& link) {
    Event* call = last_to_start(trace, link.from_track, link.from_ns);
    Event* work = last_to_start(trace, link.to_track, link.to_ns);
    if (call == nullptr || work == nullptr || call->kind != EventKind::span ||
        work->kind == EventKind::span || call->end_ns < link.from_ns || work->end_ns < link.to_ns ||
        (call->category != Category::launch && call->category != Category::transfer))
      return false;
    if (call->correlation == 0) call->correlation = ++last_id;
    work->correlation = call->correlation;
    return true;
  });
}

// Before a large copy from pageable memory, the call stages its data, which is part of the copy.
std::vector<EventIndex> calls_blocked_by_stream(const TraceIndex& index) {
  constexpr Ns longest_tiny_ns = 50'000;
  constexpr std::int64_t most_tiny_bytes = 64 << 10;
  constexpr Ns shortest_wait_ns = 100'000;
  const Trace& trace = index.trace();
  std::vector<EventIndex> blocked;
  for (const Event& copy : trace.events) {
    const Ns length_ns = copy.end_ns - copy.start_ns;
    if (copy.kind != EventKind::copy || length_ns > longest_tiny_ns || copy.bytes > most_tiny_bytes)
      continue;
    const TraceIndex::Call* launch = index.launch_of(copy);
    if (launch == nullptr) continue;
    const Event& call = trace.events[launch->event];
    const Ns waited_ns = copy.start_ns - call.start_ns;
    // The clocks of a host and its device differ by some microseconds.
    const bool returned_early = call.end_ns + longest_tiny_ns / 2 < copy.start_ns;
    if (call.category == Category::transfer && !returned_early &&
        waited_ns >= std::max(shortest_wait_ns, 10 * length_ns) &&
        call.end_ns - copy.end_ns < waited_ns)
      blocked.push_back(launch->event);
  }
  return blocked;
}

}  // namespace stepbench::formats
