#include "stepbench/tracers/formats/link_collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {

void LinkCollector::add(const FlowEnd& end) {
  constexpr std::uint64_t large_odd_number = 0x9e3779b97f4a7c15;
  constexpr LaneId lane_mask = (1U << 24U) - 1;
  static_assert(max_lanes <= lane_mask);
  const std::uint64_t key = (end.id + end.scope * large_odd_number) * large_odd_number;
  Part& part = parts_[(key >> 32U) % parts_.size()];
  (end.starts ? part.starts : part.ends)
      .push_back({key, end.time_ns, end.name, end.lane & lane_mask, end.kind});
}

// Orders by key, then by time. Keys are hashes, so a counting sort on their top bits does nearly
// all of the work, in a fraction of std::sort's time.
std::vector<LinkCollector::PackedEnd> LinkCollector::drain_in_order(BlockList<PackedEnd>& list) {
  const int bits = std::clamp(static_cast<int>(std::bit_width(list.size())), 1, 16);
  const auto bucket_of = [&](const PackedEnd& end) { return end.key >> (64 - bits); };
  std::vector<std::size_t> next((std::size_t{1} << bits) + 1);
  list.for_each([&](const PackedEnd& end) { ++next[bucket_of(end) + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<PackedEnd> ends(list.size());
  list.drain([&](const PackedEnd& end) { ends[next[bucket_of(end)]++] = end; });

  const auto order = [](const PackedEnd& end) { return std::pair{end.key, end.time_ns}; };
  std::size_t first = 0;
  for (const std::size_t last : next) {
    const auto bucket = std::span{ends}.subspan(first, last - first);
    if (!std::ranges::is_sorted(bucket, {}, order)) std::ranges::stable_sort(bucket, {}, order);
    first = last;
  }
  return ends;
}

void LinkCollector::join_flows(std::span<const std::optional<TrackId>> tracks, const Names& names,
                               Ns base_ns, Trace& trace) {
  std::size_t most_links = waits_.size();
  for (const Part& part : parts_) most_links += part.ends.size();
  trace.links.reserve(trace.links.size() + most_links);
  std::vector<std::optional<NameId>> names_in_trace(most_links == 0 ? 0 : names.size());
  const auto usable = [&](const PackedEnd& end) {
    return tracks[end.lane] && std::abs(end.time_ns + base_ns) <= max_time_ns;
  };
  for (Part& part : parts_) {
    const std::vector<PackedEnd> starts = drain_in_order(part.starts);
    auto later = starts.begin();
    for (const PackedEnd& end : drain_in_order(part.ends)) {
      const std::pair place{end.key, end.time_ns};
      while (later != starts.end() && std::pair{later->key, later->time_ns} <= place) ++later;
      if (later == starts.begin()) continue;
      const PackedEnd& start = *std::prev(later);
      if (start.key != end.key || !usable(start) || !usable(end)) continue;
      std::optional<NameId>& name = names_in_trace[start.name];
      if (!name) name = trace.names.intern(names[start.name]);
      trace.links.push_back({start.kind, *name, *tracks[start.lane], *tracks[end.lane],
                             start.time_ns + base_ns, end.time_ns + base_ns});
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
