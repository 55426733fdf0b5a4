#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "stepbench/trace/work.hpp"
#include "stepbench/tracers/formats/async_ops.hpp"
#include "stepbench/tracers/formats/block_list.hpp"
#include "stepbench/tracers/formats/classify.hpp"
#include "stepbench/tracers/formats/detail_collector.hpp"
#include "stepbench/tracers/formats/finishing.hpp"
#include "stepbench/tracers/formats/link_collector.hpp"

namespace stepbench::formats {

/// An event as a file gives it. Its meaning may depend on names that come later in the file.
struct RawEvent {
  Ns start_ns = 0;
  Ns end_ns = 0;
  NameId name = 0;
  LaneId lane = 0;
  Origin origin = Origin::unknown;
  DetailId detail : 20 = no_detail;
  std::uint32_t correlation = 0;
  std::int64_t amount = 0;  ///< a copy's bytes, or a step mark's number
};

/// What TensorFlow and XLA attach to an event, as XPlane stats or as Chrome arguments.
struct XlaStats {
  std::optional<std::int64_t> correlation, step_num;
  std::optional<std::string_view> memory_details;
  bool hlo_op = false, kernel = false, memset = false, traced_function = false;

  /// Sets the event's origin, correlation and amount, as far as these stats tell them.
  void apply(RawEvent& event) const;
};

/// A file's correlation id in the 32 bits that an Event has for it, never 0.
std::uint32_t correlation_of(std::int64_t id);

/// Collects any profiler's events, then decides their categories, tracks and steps.
class TraceBuilder {
 public:
  explicit TraceBuilder(TraceFile& file) : file_{file} {}

  /// A file may use one pair of ids for a thread and for a stream, so `stream` is part of the key.
  LaneId lane(std::string_view process, std::string_view thread, bool stream = false);
  void name_process(std::string_view process, std::string_view name);
  void name_thread(std::string_view process, std::string_view thread, std::string_view name);
  /// Says that every lane has its final name. `add` can then discard the events that will not be
  /// kept, which are about half of a TensorFlow trace, and need not store them until `finish`.
  void settle_lanes();
  NameId intern(std::string_view name) { return names_.intern(name); }
  void add(const RawEvent& event);
  void add_work(const RawEvent& event, Work work) { work_.emplace_back(event, work); }
  void set_detail(RawEvent& event, const RawDetail& detail) {
    if (!detail.empty()) event.detail = details_.add(detail) & max_op_details;
  }
  LinkCollector& links() { return links_; }

  /// Fills in the file, whose `source.format` must be set. Adds `base_ns` to every time.
  void finish(Ns base_ns, const ReadOptions& options);

 private:
  struct Lane {
    std::string process, thread;
    bool stream = false;
    Ns first_ns = 0;
    std::int64_t events = 0;
    bool settled_trace_me = false;  // a host thread of TensorFlow or XLA, by `settle_lanes`
    // Decided in `finish`:
    LaneKind kind = LaneKind::host;
    std::optional<TrackId> track{};
    bool trace_me = false;
  };

  bool will_be_dropped(const RawEvent& event);
  void make_tracks();
  void join_flows(Ns base_ns);
  void join_launches_and_waits();
  void convert(Ns base_ns, StepMarks& marks, std::vector<ThreadFacts>& facts);

  TraceFile& file_;
  Names names_;
  std::vector<std::optional<Meaning>> trace_me_meanings_;  // by name
  BlockList<RawEvent> events_;
  DetailCollector details_{file_.trace};
  LinkCollector links_;
  AsyncOps async_ops_;
  std::vector<std::pair<RawEvent, Work>> work_;
  std::vector<Lane> lanes_;
  std::unordered_map<std::string, LaneId> lane_ids_;
  LaneId last_lane_ = 0;
  std::map<std::string, std::string, std::less<>> process_names_;
  std::map<std::pair<std::string, std::string>, std::string> thread_names_;
  std::vector<std::uint32_t> launches_;  // the correlations of calls that launch a kernel
};

}  // namespace stepbench::formats
