#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "stepbench/trace/work.hpp"
#include "stepbench/tracers/formats/classify.hpp"
#include "stepbench/tracers/formats/detail_collector.hpp"
#include "stepbench/tracers/formats/finishing.hpp"
#include "stepbench/tracers/formats/link_collector.hpp"

namespace stepbench::formats {

/// A list that grows without being copied, and gives its memory back while it is read. A vector
/// would need twice the room of a large trace's events at the moment that it grows.
template <class T>
class BlockList {
 public:
  void push_back(const T& item) {
    if (blocks_.empty() || blocks_.back().size() == blocks_.back().capacity()) {
      // Later blocks are large enough for malloc to map each apart, and so to unmap it.
      const std::size_t capacity = blocks_.empty()       ? 1 << 8
                                   : blocks_.size() == 1 ? 1 << 14
                                                         : 1 << 20;
      blocks_.emplace_back().reserve(capacity);
    }
    blocks_.back().push_back(item);
    ++size_;
  }

  std::size_t size() const { return size_; }

  template <class Visit>
  void drain(Visit visit) {
    for (std::vector<T>& block : blocks_) {
      for (const T& item : block) visit(item);
      block = std::vector<T>{};
    }
    *this = {};
  }

 private:
  std::vector<std::vector<T>> blocks_;
  std::size_t size_ = 0;
};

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
  NameId intern(std::string_view name) { return names_.intern(name); }
  void add(const RawEvent& event);
  void add_work(const RawEvent& event, Work work) { work_.emplace_back(event, work); }
  void set_detail(RawEvent& event, const RawDetail& detail) {
    if (!detail.empty()) event.detail = details_.add(detail) & max_op_details;
  }
  LinkCollector& links() { return links_; }
  /// The trace's id for a name that `intern` returned.
  NameId name_in_trace(NameId name) { return file_.trace.names.intern(names_[name]); }

  /// Fills in the file, whose `source.format` must be set. Adds `base_ns` to every time.
  void finish(Ns base_ns, const ReadOptions& options);

 private:
  struct Lane {
    std::string process, thread;
    bool stream = false;
    Ns first_ns = 0;
    std::int64_t events = 0;
    // Decided in `finish`:
    LaneKind kind = LaneKind::host;
    std::optional<TrackId> track{};
    bool trace_me = false;
  };

  void make_tracks();
  void join_flows(Ns base_ns);
  void join_launches_and_waits();
  void convert(Ns base_ns, StepMarks& marks, std::vector<ThreadFacts>& facts);

  TraceFile& file_;
  Names names_;
  BlockList<RawEvent> events_;
  DetailCollector details_{file_.trace};
  LinkCollector links_;
  std::vector<std::pair<RawEvent, Work>> work_;
  std::vector<Lane> lanes_;
  std::unordered_map<std::string, LaneId> lane_ids_;
  LaneId last_lane_ = 0;
  std::map<std::string, std::string, std::less<>> process_names_;
  std::map<std::pair<std::string, std::string>, std::string> thread_names_;
  std::vector<std::uint32_t> launches_;  // the correlations of calls that launch a kernel
};

}  // namespace stepbench::formats
