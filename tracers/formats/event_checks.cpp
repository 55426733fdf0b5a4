#include <algorithm>
#include <array>
#include <tuple>

#include "stepbench/tracers/formats/finishing.hpp"

namespace stepbench::formats {
namespace {

// Coarse clocks give a call and its caller one interval, and writers list them in either order.
int depth_of(const Event& event) {
  if (event.correlation != 0) return 3;
  switch (event.category) {
    case Category::group:
      return 0;
    case Category::python:
    case Category::framework:
    case Category::other_code:
      return 1;
    default:
      return 2;
  }
}

bool comes_before(const Event& a, const Event& b) {
  if (a.track != b.track) return a.track < b.track;
  if (a.start_ns != b.start_ns) return a.start_ns < b.start_ns;
  if (a.end_ns != b.end_ns) return a.end_ns > b.end_ns;
  return depth_of(a) < depth_of(b);
}

}  // namespace

void sort_events(Trace& trace) {
  const auto order = [](const Event& a, const Event& b) { return comes_before(a, b); };
  std::vector<Event>& events = trace.events;
  if (!std::ranges::is_sorted(events, {}, &Event::track)) {
    std::ranges::stable_sort(events, order);
    return;
  }
  for (auto first = events.begin(); first != events.end();) {
    const auto last =
        std::ranges::upper_bound(first, events.end(), first->track, {}, &Event::track);
    if (!std::is_sorted(first, last, order)) std::stable_sort(first, last, order);
    first = last;
  }
}

void resolve_nesting(Trace& trace, bool fold_overloads) {
  struct Open {
    std::size_t index;
    std::size_t children = 0;
    bool compiling = false;
  };
  std::vector<Event>& events = trace.events;
  std::vector<Open> open;
  std::vector<bool> folded(events.size());
  const auto close = [&] {
    const Open& top = open.back();
    const Event& op = events[top.index];
    if (fold_overloads && top.children == 1 && events[top.index + 1].name == op.name &&
        op.category < Category::launch) {
      folded[top.index + 1] = true;
    }
    open.pop_back();
  };

  std::int64_t overlaps = 0;
  for (std::size_t i = 0; i < events.size(); ++i) {
    Event& event = events[i];
    bool overlapping = false;
    while (!open.empty()) {
      const Event& top = events[open.back().index];
      const bool concurrent = top.track == event.track && event.start_ns < top.end_ns;
      if (concurrent && event.end_ns <= top.end_ns && event.kind == EventKind::span) break;
      overlapping |= concurrent && event.start_ns < event.end_ns;
      close();
    }
    overlaps += overlapping ? 1 : 0;
    const bool compiling = !open.empty() && open.back().compiling;
    if (!open.empty()) ++open.back().children;
    if (compiling &&
        (event.category == Category::python || event.category == Category::other_code)) {
      event.category = Category::compile;
    }
    open.push_back({i, 0, compiling || event.category == Category::compile});
  }
  while (!open.empty()) close();
  trace.quality["overlapping_ranges"] = overlaps;

  std::size_t kept = 0;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (!folded[i]) events[kept++] = events[i];
  }
  events.resize(kept);
}

void check_launches(Trace& trace, std::span<const std::uint32_t> launches) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> calls;  // correlation and event
  std::vector<std::uint32_t> launched;
  bool any_device_work = false;
  for (std::uint32_t i = 0; i < trace.events.size(); ++i) {
    const Event& event = trace.events[i];
    any_device_work |= event.kind != EventKind::span;
    if (event.correlation == 0) continue;
    if (event.kind == EventKind::span) {
      calls.emplace_back(event.correlation, i);
    } else {
      launched.push_back(event.correlation);
    }
  }
  if (!any_device_work && launches.empty()) return;
  std::ranges::stable_sort(calls);  // a merge sort is the faster on these long ascending runs
  std::ranges::stable_sort(launched);

  std::int64_t without_launch = 0;
  std::int64_t early = 0;
  Ns skew_ns = 0;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::span) continue;
    const auto call = std::ranges::lower_bound(calls, std::pair{event.correlation, 0U});
    if (call == calls.end() || call->first != event.correlation) {
      ++without_launch;
    } else if (const Ns lead = trace.events[call->second].start_ns - event.start_ns; lead > 0) {
      ++early;
      skew_ns = std::max(skew_ns, lead);
    }
  }
  trace.quality["kernels_without_launch"] = without_launch;
  trace.quality["launches_without_kernel"] = std::ranges::count_if(
      launches, [&](std::uint32_t id) { return !std::ranges::binary_search(launched, id); });
  trace.quality["clock_skew_events"] = early;
  trace.quality["clock_skew_ns"] = skew_ns;
}

}  // namespace stepbench::formats
