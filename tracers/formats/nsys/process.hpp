#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "stepbench/tracers/formats/limits.hpp"
#include "stepbench/tracers/formats/nsys/database.hpp"
#include "stepbench/tracers/formats/trace_builder.hpp"

namespace stepbench::formats::nsys {

/// In a `globalTid` or `globalPid`, the bits above the thread's 24 identify the process.
inline std::int64_t process_key(std::int64_t global_id) { return global_id >> 24U; }
inline std::int64_t low_id(std::int64_t id) { return id & 0xffffff; }

/// Gathers the rows of one process of an export into a trace.
class Process {
 public:
  /// The arguments must outlive it.
  Process(std::int64_t key, TraceFile& file, const Database& database, const Reading& reading);

  TraceFile& file() { return file_; }
  TraceBuilder& builder() { return builder_; }

  /// A name from the file, repaired if need be.
  NameId intern(std::string_view text);
  /// The same for a row of StringIds. A call's name loses its version.
  NameId string(std::int64_t id, bool of_call = false);

  /// An event with the times of a row, whose first two columns they are. Nothing if they are absent
  /// or beyond the limits, which is counted.
  std::optional<RawEvent> timed(const Rows& row, Origin origin);

  LaneId stream(std::int64_t device, std::int64_t id);
  LaneId thread(std::int64_t global_tid);
  /// Nothing unless the thread has made a CUDA call or an NVTX range.
  std::optional<LaneId> known_thread(std::int64_t global_tid) const;

  void add(const RawEvent& event);
  /// Leaves out whatever lies before or after all events that `add` was given.
  void add_within_others(RawEvent event);

  /// By correlation id: the calls that may have a row in the table of synchronisations.
  std::unordered_map<std::uint32_t, NameId> waiting_calls;

 private:
  std::string pid_;
  TraceFile& file_;
  const Database& database_;
  TraceBuilder builder_;
  std::unordered_map<std::int64_t, NameId> strings_, calls_;
  std::unordered_map<std::int64_t, LaneId> threads_;
  std::map<std::pair<std::int64_t, std::int64_t>, LaneId> streams_;
  Ns first_ns_ = max_time_ns;
  Ns last_ns_ = -max_time_ns;
};

}  // namespace stepbench::formats::nsys
