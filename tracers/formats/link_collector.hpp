#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "stepbench/trace/trace_index.hpp"
#include "stepbench/tracers/formats/block_list.hpp"

namespace stepbench::formats {

using LaneId = std::uint32_t;

/// One end of a Chrome flow, or an XPlane producer or consumer.
struct FlowEnd {
  std::uint64_t id = 0;
  Ns time_ns = 0;
  std::uint32_t scope = 0;  ///< ids are unique only within this: a category or a producer's type
  LaneId lane = 0;
  NameId name = 0;  ///< in the names that `join_flows` is given
  LinkKind kind = LinkKind::producer;
  bool starts = false;
};

/// A record that a stream or the host waited for a device: Kineto's `cuda_sync`.
struct DeviceWait {
  LinkKind kind = LinkKind::stream_sync;
  std::int32_t device = 0;
  std::uint32_t call = 0;           ///< the correlation id of the call that asked for the wait
  std::uint32_t record = 0;         ///< that of the cudaEventRecord that it waits for; 0: none
  std::int64_t awaited_stream = 0;  ///< unused for `device_sync`
  std::int64_t waiting_stream = 0;  ///< only for `stream_wait`
};

/// Gathers a file's halves of links, and joins them once its tracks and events are known. A half
/// whose partner lies outside the trace gives no link.
class LinkCollector {
 public:
  void add(const FlowEnd& end);
  void add(const DeviceWait& wait) { waits_.push_back(wait); }

  /// Links each end of a flow to the latest start with its id. `tracks` is indexed by lane.
  void join_flows(std::span<const std::optional<TrackId>> tracks, const Names& names, Ns base_ns,
                  Trace& trace);

  /// Adds a track for each stream that takes part in a wait but ran no work.
  void add_idle_streams(Trace& trace);

  /// Appends the waits' links. Call `add_idle_streams` first.
  void join_waits(const TraceIndex& index, std::vector<Link>& links) const;

 private:
  // An XPlane can have more of these than events.
  struct PackedEnd {
    std::uint64_t key;  // the scope and the id, hashed
    Ns time_ns;
    NameId name;
    LaneId lane : 24;
    LinkKind kind;
  };
  using Stream = std::pair<std::int32_t, std::int64_t>;  // device and id

  static std::vector<PackedEnd> drain_in_order(BlockList<PackedEnd>& list);
  std::optional<TrackId> any_stream_of(std::int32_t device) const;
  std::optional<TrackId> track_of(const Stream& stream) const;

  // Divided by key, and joined a part at a time, so that the links take the ends' place in memory.
  struct Part {
    BlockList<PackedEnd> starts, ends;
  };
  std::array<Part, 16> parts_;
  std::vector<DeviceWait> waits_;
  std::map<Stream, TrackId> streams_;
};

}  // namespace stepbench::formats
