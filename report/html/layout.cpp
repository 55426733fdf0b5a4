#include "stepbench/report/html/layout.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "stepbench/ledger/partition.hpp"

namespace stepbench::html {
namespace {

// An instant on a lane, for an arrow to start or end at.
struct Anchor {
  std::uint32_t lane = 0;
  Ns time_ns = 0;
};

class LayoutBuilder {
 public:
  LayoutBuilder(const Trace& trace, std::span<const Window> windows)
      : trace_{trace}, index_{trace}, windows_{windows} {
    for (const Category row : ledger_rows) layout_.types.push_back({name_of(row), row, "ledger"});
    for (const char* name : {"warm-up", "step", "traced step"}) {  // as in Phase
      layout_.types.push_back({name, Category::group, "step"});
    }
  }

  Layout build() && {
    add_steps(Partition{index_});
    for (TrackId track = 0; track < trace_.tracks.size(); ++track) add_events(track);
    add_arrows();
    return std::move(layout_);
  }

 private:
  using Stack = std::vector<std::uint32_t>;  // the lanes of one kind on one track, from the top

  Stack& stack(TrackId track, std::string_view holds) { return stacks_[{track, holds}]; }

  bool kept(Ns start, Ns end) const { return touches(windows_, start, std::max(start, end - 1)); }

  // Slices come in order of start, the longer first, so the first free lane is the nesting depth.
  std::optional<std::uint32_t> place(Stack& lanes, TrackId track, std::string_view holds,
                                     const Slice& slice) {
    for (const std::uint32_t lane : lanes) {
      std::vector<Slice>& slices = layout_.lanes[lane].slices;
      if (slices.back().end_ns > slice.start_ns) continue;
      slices.push_back(slice);
      return lane;
    }
    if (lanes.size() == most_lanes) return std::nullopt;
    lanes.push_back(static_cast<std::uint32_t>(layout_.lanes.size()));
    layout_.lanes.push_back({track, holds, {slice}});
    return lanes.back();
  }

  void add_steps(const Partition& partition) {
    for (const Step& step : trace_.steps) {
      if (!kept(step.start_ns, step.end_ns)) continue;
      const auto type = static_cast<std::uint32_t>(row_count + static_cast<unsigned>(step.phase));
      if (!place(stack(step.track, "steps"), step.track, "steps",
                 {step.start_ns, step.end_ns, type, step.index})) {
        continue;
      }
      ++layout_.steps;
      Stack& lanes = stack(step.track, "ledger");
      for (const Segment& part : partition.of(step)) {
        if (!kept(part.start_ns, part.end_ns)) continue;
        place(lanes, step.track, "ledger",
              {part.start_ns, part.end_ns, static_cast<std::uint32_t>(part.row)});
      }
    }
  }

  std::uint32_t type_of(const Event& event) {
    const std::uint64_t key = std::uint64_t{event.name} << 16U |
                              static_cast<unsigned>(event.category) << 8U |
                              static_cast<unsigned>(event.kind);
    const auto [entry, added] = types_.try_emplace(key, layout_.types.size());
    if (added) {
      layout_.types.push_back({trace_.names[event.name], event.category, name_of(event.kind)});
    }
    return entry->second;
  }

  void add_events(TrackId track) {
    Stack& events = stack(track, "events");
    Stack& off_cpu = stack(track, "off_cpu");
    for (const EventIndex index : index_.events_on(track)) {
      const Event& event = trace_.events[index];
      if (!kept(event.start_ns, event.end_ns)) continue;
      const Slice slice{event.start_ns, event.end_ns, type_of(event), event.bytes};
      const auto lane = event.kind == EventKind::off_cpu ? place(off_cpu, track, "off_cpu", slice)
                                                         : place(events, track, "events", slice);
      ++(lane ? layout_.events : layout_.too_deep);
      if (lane && event.correlation != 0) lanes_of_.emplace(index, *lane);
    }
  }

  // Places the point on the innermost event at that instant, or else on the track's top lane.
  std::optional<Anchor> anchor_at(TrackId track, Ns time_ns) {
    const Stack& lanes = stack(track, stack(track, "events").empty() ? "steps" : "events");
    if (lanes.empty() || !kept(time_ns, time_ns)) return std::nullopt;
    Anchor anchor{lanes.front(), time_ns};
    for (const std::uint32_t lane : lanes) {
      const std::vector<Slice>& slices = layout_.lanes[lane].slices;
      const auto next = std::ranges::lower_bound(slices, time_ns, {}, &Slice::end_ns);
      if (next != slices.end() && next->start_ns <= time_ns) anchor.lane = lane;
    }
    return anchor;
  }

  void add_arrows() {
    const auto add = [&](const Anchor& from, const Anchor& to) {
      layout_.arrows.push_back({from.time_ns, to.time_ns, from.lane, to.lane});
    };
    for (const auto& [event, lane] : lanes_of_) {
      const Event& work = trace_.events[event];
      if (trace_.tracks[work.track].role != TrackRole::device) continue;
      const TraceIndex::Call* call = index_.launch_of(work);
      const auto from = call == nullptr ? lanes_of_.end() : lanes_of_.find(call->event);
      if (from == lanes_of_.end()) continue;
      add({from->second, trace_.events[call->event].start_ns}, {lane, work.start_ns});
    }
    for (const Link& flow : trace_.links) {
      if (flow.kind != LinkKind::flow) continue;
      const auto from = anchor_at(flow.from_track, flow.from_ns);
      const auto to = anchor_at(flow.to_track, flow.to_ns);
      if (from && to) add(*from, *to);
    }
    std::ranges::stable_sort(layout_.arrows, {}, &Arrow::from_ns);
  }

  const Trace& trace_;
  TraceIndex index_;
  std::span<const Window> windows_;
  Layout layout_;
  std::map<std::pair<TrackId, std::string_view>, Stack> stacks_;
  std::unordered_map<std::uint64_t, std::uint32_t> types_;
  std::map<EventIndex, std::uint32_t> lanes_of_;  // of the calls and device work that are drawn
};

}  // namespace

Layout lay_out(const Trace& trace, std::span<const Window> windows) {
  return LayoutBuilder{trace, windows}.build();
}

}  // namespace stepbench::html
