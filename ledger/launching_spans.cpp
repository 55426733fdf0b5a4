#include "stepbench/ledger/launching_spans.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace stepbench {
namespace {

// For each of the index's calls, the name of the innermost span around it, if it is in a step.
std::vector<std::optional<NameId>> enclosing_spans(const TraceIndex& index,
                                                   std::span<const Step> steps) {
  const Trace& trace = index.trace();
  std::vector<std::optional<NameId>> names(index.calls().size());
  for (TrackId track = 0; track < trace.tracks.size(); ++track) {
    std::vector<const Event*> open;
    for (const EventIndex i : index.events_on(track)) {
      const Event& event = trace.events[i];
      if (event.kind != EventKind::span) continue;
      while (!open.empty() && open.back()->end_ns <= event.start_ns) open.pop_back();
      const TraceIndex::Call* call = index.call_with(event.correlation);
      if (call == nullptr) {
        open.push_back(&event);
      } else if (!open.empty() && step_at(steps, event.start_ns) != nullptr) {
        std::optional<NameId>& name = names[call - index.calls().data()];
        if (!name) name = open.back()->name;
      }
    }
  }
  return names;
}

}  // namespace

std::vector<LaunchingSpan> launching_spans(const TraceIndex& index, std::span<const Step> steps) {
  const Trace& trace = index.trace();
  const auto names = enclosing_spans(index, steps);
  std::map<NameId, LaunchingSpan> table;
  for (const Event& event : trace.events) {
    if (trace.tracks[event.track].role != TrackRole::device) continue;
    const TraceIndex::Call* call = index.launch_of(event);
    if (call == nullptr) continue;
    if (const std::optional<NameId> name = names[call - index.calls().data()]) {
      LaunchingSpan& span = table[*name];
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
