#include <algorithm>
#include <limits>
#include <string>
#include <tuple>

#include "stepbench/trace/conventions.hpp"
#include "stepbench/tracers/formats/finishing.hpp"

namespace stepbench::formats {
namespace {

// The device calls of each thread that makes any, in order of start.
using CallsByThread = std::vector<std::vector<const Event*>>;

CallsByThread calls_by_thread(const Trace& trace) {
  CallsByThread threads;
  for (const Event& event : trace.events) {
    if (event.kind != EventKind::span || event.correlation == 0) continue;
    if (threads.empty() || threads.back().back()->track != event.track) threads.emplace_back();
    threads.back().push_back(&event);
  }
  return threads;
}

// The shortest call around nearly all of the overhead. A thread that waits in a long call meanwhile
// is not the one that pays for it.
const Event* call_around(const CallsByThread& threads, const Overhead& overhead) {
  const Ns slack_ns = (overhead.end_ns - overhead.start_ns) / 10;
  const auto length = [](const Event* call) { return call->end_ns - call->start_ns; };
  const Event* found = nullptr;
  for (const std::vector<const Event*>& calls : threads) {
    auto next = std::ranges::upper_bound(calls, overhead.start_ns + slack_ns, {}, &Event::start_ns);
    // A runtime's call may have made a few calls to the driver first.
    for (int tries = 4; tries > 0 && next != calls.begin(); --tries) {
      const Event* call = *--next;
      if (call->end_ns < overhead.end_ns - slack_ns || call->category == Category::wait) continue;
      if (found == nullptr || length(call) < length(found)) found = call;
    }
  }
  return found;
}

}  // namespace

void add_overheads(Trace& trace, std::span<const Overhead> overheads) {
  if (overheads.empty()) return;
  // A profiler starts before the program and stops after it. That must not lengthen the trace.
  Ns first_ns = std::numeric_limits<Ns>::max();
  Ns last_ns = std::numeric_limits<Ns>::min();
  for (const Event& event : trace.events) {
    first_ns = std::min(first_ns, event.start_ns);
    last_ns = std::max(last_ns, event.end_ns);
  }
  const CallsByThread calls = calls_by_thread(trace);
  std::vector<Event> placed;
  for (const Overhead& overhead : overheads) {
    const Event* call = overhead.track ? nullptr : call_around(calls, overhead);
    if (!overhead.track && call == nullptr) {
      trace.overheads.push_back(
          {overhead.start_ns, overhead.end_ns, trace.names.intern(overhead.name)});
      continue;
    }
    const Ns start_ns = std::max(overhead.start_ns, call != nullptr ? call->start_ns : first_ns);
    const Ns end_ns = std::min(overhead.end_ns, call != nullptr ? call->end_ns : last_ns);
    if (start_ns >= end_ns) continue;
    std::string name{overhead.category == Category::other_code ? conventions::profiler : ""};
    placed.push_back({start_ns, end_ns, trace.names.intern(name.append(overhead.name)),
                      call != nullptr ? call->track : *overhead.track, overhead.category});
  }
  // Where one fills its call exactly, it comes second, and so is the inner of the two.
  const auto place = [](const Event& event) {
    return std::tuple{event.track, event.start_ns, -event.end_ns};
  };
  std::ranges::stable_sort(placed, {}, place);
  const auto added = trace.events.insert(trace.events.end(), placed.begin(), placed.end());
  std::ranges::inplace_merge(trace.events, added, {}, place);
}

}  // namespace stepbench::formats
