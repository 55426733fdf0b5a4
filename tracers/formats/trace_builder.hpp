#pragma once

#include <deque>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "stepbench/trace/work.hpp"
#include "stepbench/tracers/formats/async_ops.hpp"
#include "stepbench/tracers/formats/block_list.hpp"
#include "stepbench/tracers/formats/detail_collector.hpp"
#include "stepbench/tracers/formats/finishing.hpp"
#include "stepbench/tracers/formats/lane_table.hpp"
#include "stepbench/tracers/formats/raw_event.hpp"
#include "stepbench/tracers/formats/reading.hpp"
#include "stepbench/tracers/formats/rules/explainer.hpp"
#include "stepbench/tracers/formats/unknown_time.hpp"

namespace stepbench::formats {

/// Collects any profiler's events, then decides their categories, tracks and steps.
class TraceBuilder {
 public:
  /// A Chrome event's `cat`.
  struct EventCategory {
    std::string text{};
    bool threadless = false;
    const Rule* rule = nullptr;
    Origin origin = Origin::unknown;
  };

  /// Both must outlive it.
  TraceBuilder(TraceFile& file, const Reading& reading)
      : file_{file}, reading_{reading}, explainer_{reading.options.explain} {}

  LaneTable& lanes() { return lanes_; }
  LinkCollector& links() { return links_; }
  /// Says that every lane has its final name. `add` can then discard the events that will not be
  /// kept, which are about half of a TensorFlow trace, and need not store them until `finish`.
  void settle_lanes();

  NameId intern(std::string_view name) { return names_.intern(name); }
  const std::string& name(NameId id) const { return names_[id]; }
  /// `threadless`: the event's pid is -1.
  CategoryId category_id(std::string_view text, bool threadless);
  const EventCategory& category(CategoryId id) const { return categories_[id]; }

  void add(const RawEvent& event);
  /// What CUPTI or a profiler lists as overhead. Without `has_thread`, the event's lane is unused.
  void add_overhead(const RawEvent& event, bool has_thread);
  /// For `ReadOptions::explain`: an event that is left out because of its category.
  void note_ignored(std::string_view name, CategoryId category);
  void add_work(const RawEvent& event, Work work) { work_.emplace_back(event, work); }
  void set_detail(RawEvent& event, const RawDetail& detail) {
    if (!detail.empty()) event.detail = details_.add(detail) & max_op_details;
  }

  /// PyTorch gives a backward op the number of the forward op that made it. These numbers link the
  /// two, unless the file has flows that do.
  void add_sequence_number(const RawEvent& op, std::int64_t number);
  void note_backward_flow();

  /// The ids of the processes that mark steps, if several have events.
  std::set<std::string> processes_with_steps();

  /// Fills in the file, whose `source.format` must be set. Adds `base_ns` to every time.
  void finish(Ns base_ns);

 private:
  struct Classed {
    Meaning meaning;
    mutable std::optional<NameId> name{};  // in the trace, once an event there has it
  };
  using Interval = std::tuple<std::string_view, Ns, Ns>;  // on a device

  const Classed& classed(NameId name, Origin origin, bool on_device);
  Origin origin_of(const RawEvent& event) const;
  void find_repeated_copies();
  void convert(Ns base_ns);
  void convert(const RawEvent& raw, Ns base_ns);
  void note_classing(const RawEvent& raw, const Meaning& meaning);
  void add_mark(const RawEvent& raw, const Meaning& meaning, Ns base_ns);
  void add_event(const RawEvent& raw, Origin origin, const Classed& classed, Ns base_ns);
  void join_flows(Ns base_ns);
  void join_launches_and_waits();
  void settle_overheads(Ns base_ns);

  TraceFile& file_;
  const Reading& reading_;
  Explainer explainer_;
  Names names_;
  std::vector<std::vector<std::pair<unsigned, const Classed*>>> classed_by_name_;
  std::deque<Classed> classed_;
  std::deque<EventCategory> categories_{1};
  std::unordered_map<std::string, CategoryId> category_ids_;
  BlockList<RawEvent> events_;
  DetailCollector details_{file_.trace};
  LaneTable lanes_;
  bool lanes_settled_ = false;
  LinkCollector links_;
  AsyncOps async_ops_;
  std::vector<std::pair<RawEvent, Work>> work_;
  std::vector<std::pair<RawEvent, bool>> overheads_;
  std::vector<FlowEnd> numbered_ops_;
  bool has_backward_flows_ = false;

  // These are filled in `finish`.
  std::set<Interval> repeated_copies_;
  StepMarks marks_;
  std::vector<ThreadFacts> facts_;
  std::vector<std::uint32_t> launches_;  // the correlations of calls that launch a kernel
  std::set<NameId> containers_;
  UnknownTime unknown_;
};

}  // namespace stepbench::formats
