#include "stepbench/tracers/formats/link_collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <tuple>

#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {

void LinkCollector::join_flows(std::span<const std::optional<TrackId>> tracks, Ns base_ns,
                               Trace& trace) {
  std::vector<FlowEnd> ends = std::move(ends_);
  std::erase_if(ends, [&](const FlowEnd& end) {
    return !tracks[end.lane] || std::abs(end.time_ns + base_ns) > max_time_ns;
  });
  std::ranges::sort(ends, [](const FlowEnd& a, const FlowEnd& b) {
    return std::tie(a.scope, a.id, a.time_ns, b.starts, a.lane) <
           std::tie(b.scope, b.id, b.time_ns, a.starts, b.lane);
  });
  trace.links.reserve(trace.links.size() + waits_.size() +
                      std::ranges::count(ends, false, &FlowEnd::starts));
  const FlowEnd* start = nullptr;
  for (const FlowEnd& end : ends) {
    if (end.starts) {
      start = &end;
    } else if (start != nullptr && start->scope == end.scope && start->id == end.id) {
      trace.links.push_back({start->kind, start->name, *tracks[start->lane], *tracks[end.lane],
                             start->time_ns + base_ns, end.time_ns + base_ns});
    }
  }
}

void LinkCollector::add_idle_streams(Trace& trace) {
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    const Track& track = trace.tracks[id];
    if (track.role == TrackRole::device) streams_.try_emplace({track.device, track.id}, id);
  }
  const auto add = [&](std::int32_t device, std::int64_t id) {
    if (track_of({device, id}) || trace.tracks.size() >= max_lanes) return;
    streams_[{device, id}] =
        trace.add_track({fmt::format("stream {}", id), TrackRole::device, id, device});
  };
  for (const DeviceWait& wait : waits_) {
    if (wait.kind == LinkKind::device_sync || !any_stream_of(wait.device)) continue;
    add(wait.device, wait.awaited_stream);
    if (wait.kind == LinkKind::stream_wait) add(wait.device, wait.waiting_stream);
  }
}

std::optional<TrackId> LinkCollector::any_stream_of(std::int32_t device) const {
  const auto first = streams_.lower_bound({device, std::numeric_limits<std::int64_t>::min()});
  if (first == streams_.end() || first->first.first != device) return std::nullopt;
  return first->second;
}

std::optional<TrackId> LinkCollector::track_of(const Stream& stream) const {
  const auto found = streams_.find(stream);
  return found == streams_.end() ? std::nullopt : std::optional{found->second};
}

void LinkCollector::join_waits(const TraceIndex& index, std::vector<Link>& links) const {
  const Trace& trace = index.trace();
  for (const DeviceWait& wait : waits_) {
    const TraceIndex::Call* call = index.call_with(wait.call);
    const TraceIndex::Call* record = wait.record == 0 ? call : index.call_with(wait.record);
    const auto from = wait.kind == LinkKind::device_sync
                          ? any_stream_of(wait.device)
                          : track_of({wait.device, wait.awaited_stream});
    if (call == nullptr || record == nullptr || !from) continue;
    const Event& asked = trace.events[call->event];
    // A query leaves a synchronisation record too, but does not wait.
    if (trace.names[asked.name].ends_with("Query")) continue;
    const bool on_device = wait.kind == LinkKind::stream_wait;
    const auto to = on_device ? track_of({wait.device, wait.waiting_stream}) : asked.track;
    if (!to) continue;
    links.push_back({wait.kind, asked.name, *from, *to, trace.events[record->event].start_ns,
                     on_device ? asked.start_ns : asked.end_ns});
  }
}

}  // namespace stepbench::formats
