#include "stepbench/ledger/launch_index.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace stepbench {
namespace {

// Of the ranges around a call, an op says the most about it, and a Python frame the least.
int merit_as_op(const Event& event) {
  if (event.correlation != 0) return 0;
  if (event.category <= Category::collective) return 3;
  return event.category == Category::group ? 2 : 1;
}

}  // namespace

LaunchIndex::LaunchIndex(const Trace& trace, const std::vector<std::vector<EventIndex>>& order) {
  calls_.reserve(std::ranges::count_if(trace.events, [](const Event& event) {
    return event.correlation != 0 && event.kind == EventKind::span;
  }));
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    if (trace.tracks[id].role != TrackRole::device) add_calls(trace, order[id]);
  }
  if (!std::ranges::is_sorted(calls_, {}, &Call::correlation)) {
    std::ranges::stable_sort(calls_, {}, &Call::correlation);
  }
  add_device_work(trace);
}

void LaunchIndex::add_calls(const Trace& trace, std::span<const EventIndex> order) {
  struct Open {
    Ns end_ns;
    const Event* op;  // the best of this range and those around it
  };
  std::vector<Open> open;
  for (const EventIndex index : order) {
    const Event& event = trace.events[index];
    if (event.kind != EventKind::span) continue;
    while (!open.empty() && open.back().end_ns < event.end_ns) open.pop_back();
    const Event* op = open.empty() ? nullptr : open.back().op;
    if (event.correlation != 0) {
      calls_.push_back({event.correlation, index, (op != nullptr ? op->name : 0) & ((1U << 29) - 1),
                        op != nullptr});
    } else if (op == nullptr || merit_as_op(event) >= merit_as_op(*op)) {
      op = &event;
    }
    open.push_back({event.end_ns, op});
  }
}

void LaunchIndex::add_device_work(const Trace& trace) {
  using Key = std::tuple<NameId, std::optional<NameId>, std::optional<NameId>>;
  std::map<Key, std::pair<std::int64_t, Ns>> sums;
  for (const Event& event : trace.events) {
    if (trace.tracks[event.track].role != TrackRole::device || event.kind == EventKind::span) {
      continue;
    }
    Key key{event.name, std::nullopt, std::nullopt};
    const auto call = std::ranges::lower_bound(calls_, event.correlation, {}, &Call::correlation);
    if (call != calls_.end() && call->correlation == event.correlation) {
      call->has_device_work = true;
      call->outlasts_its_work = trace.events[call->event].end_ns >= event.end_ns;
      key = {event.name, trace.events[call->event].name, call->op()};
    }
    auto& [count, time] = sums[key];
    ++count;
    time += event.end_ns - event.start_ns;
  }
  const auto name = [&](std::optional<NameId> id) { return id ? trace.names[*id] : ""; };
  for (const auto& [key, sum] : sums) {
    const auto& [kernel, call, op] = key;
    launches_.push_back({name(kernel), name(call), name(op), sum.first, sum.second});
  }
  std::ranges::sort(launches_, [](const Launch& a, const Launch& b) {
    return std::tie(b.device_ns, a.kernel, a.call, a.op) <
           std::tie(a.device_ns, b.kernel, b.call, b.op);
  });
}

MidStepSyncs mid_step_syncs(const Trace& trace, const LaunchIndex& index, const Segments& busy,
                            std::span<const Step> steps) {
  std::vector<EventIndex> launches;
  launches.reserve(index.calls().size());
  std::vector<const LaunchIndex::Call*> waits;
  for (const LaunchIndex::Call& call : index.calls()) {
    const Event& event = trace.events[call.event];
    if (trace.tracks[event.track].role == TrackRole::background) continue;
    // A copy that blocks is a wait too, if it had to wait for earlier work.
    const bool blocks = event.category == Category::transfer && call.outlasts_its_work &&
                        !clip(busy, event.start_ns - 1, event.start_ns).empty();
    if (event.category == Category::wait || blocks) waits.push_back(&call);
    if (call.has_device_work) launches.push_back(call.event);
  }
  const auto start_of = [&](EventIndex event) { return trace.events[event].start_ns; };
  if (!waits.empty()) std::ranges::sort(launches, {}, start_of);

  MidStepSyncs syncs;
  std::map<std::pair<NameId, std::optional<NameId>>, Ns> costs;
  std::map<Ns, Ns> charged;  // by the end of an idle stretch, which several calls may share
  for (const LaunchIndex::Call* call : waits) {
    const Event& wait = trace.events[call->event];
    auto step = std::ranges::upper_bound(steps, wait.start_ns, {}, &Step::start_ns);
    if (step == steps.begin()) continue;
    --step;
    const auto launch = std::ranges::lower_bound(launches, wait.end_ns, {}, start_of);
    if (launch == launches.end() || start_of(*launch) >= step->end_ns) continue;
    ++syncs.count;

    const auto next = std::ranges::upper_bound(busy, wait.end_ns, {}, &Segment::end_ns);
    if (next == busy.end() || next->start_ns <= wait.end_ns) continue;  // another stream went on
    const Ns drained = next == busy.begin() ? step->start_ns : std::prev(next)->end_ns;
    const Ns idle = std::min(next->start_ns, step->end_ns) - std::max(drained, step->start_ns);
    Ns& already = charged[next->start_ns];
    const Ns cost = std::max<Ns>(std::min(idle - already, wait.end_ns - wait.start_ns), 0);
    already += cost;
    syncs.idle_ns += cost;
    costs[{wait.name, call->op()}] += cost;
  }
  if (!costs.empty()) {
    const auto [call, op] =
        std::ranges::max_element(costs, {}, [](const auto& cost) { return cost.second; })->first;
    syncs.call = trace.names[call];
    if (op) syncs.op = trace.names[*op];
  }
  return syncs;
}

}  // namespace stepbench
