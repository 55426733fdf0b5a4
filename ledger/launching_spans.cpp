#include "stepbench/ledger/launching_spans.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "stepbench/trace/nesting.hpp"

namespace stepbench {
namespace {

bool in_a_step(std::span<const Step> steps, Ns time) {
  const auto step = std::ranges::upper_bound(steps, time, {}, &Step::end_ns);
  return step != steps.end() && step->start_ns <= time;
}

// The name of the span around each call, by the call's correlation.
std::unordered_map<std::uint32_t, NameId> owners(const Trace& trace, std::span<const Step> steps) {
  std::unordered_map<std::uint32_t, NameId> owner_of;
  const auto order = events_by_track(trace);
  for (TrackId track = 0; track < trace.tracks.size(); ++track) {
    std::vector<const Event*> open;
    for (const EventIndex index : order[track]) {
      const Event& event = trace.events[index];
      if (event.kind != EventKind::span) continue;
      while (!open.empty() && open.back()->end_ns <= event.start_ns) open.pop_back();
      if (event.correlation == 0) {
        open.push_back(&event);
      } else if (!open.empty() && in_a_step(steps, event.start_ns)) {
        owner_of.try_emplace(event.correlation, open.back()->name);
      }
    }
  }
  return owner_of;
}

}  // namespace

std::vector<LaunchingSpan> launching_spans(const Trace& trace, std::span<const Step> steps) {
  const auto owner_of = owners(trace, steps);
  std::map<NameId, LaunchingSpan> table;
  for (const Event& event : trace.events) {
    if (trace.tracks[event.track].role != TrackRole::device) continue;
    if (const auto owner = owner_of.find(event.correlation); owner != owner_of.end()) {
      LaunchingSpan& span = table[owner->second];
      ++span.count;
      span.device_ns += event.end_ns - event.start_ns;
    }
  }
  std::vector<LaunchingSpan> spans;
  spans.reserve(table.size());
  for (const auto& [name, span] : table)
    spans.push_back({trace.names[name], span.count, span.device_ns});
  std::ranges::stable_sort(spans, std::greater{}, &LaunchingSpan::device_ns);
  return spans;
}

}  // namespace stepbench
