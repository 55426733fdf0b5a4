#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <tuple>

#include "stepbench/support/sort_runs.hpp"
#include "stepbench/tracers/formats/finishing.hpp"

namespace stepbench::formats {
namespace {

// With a coarse clock, a call and its caller can have the same interval, and files list them in
// either order. The deeper one is the inner.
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

void group_by_track(Trace& trace) {
  std::vector<std::size_t> next(trace.tracks.size() + 1);
  for (const Event& event : trace.events) ++next[event.track + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Event> grouped(trace.events.size());
  for (const Event& event : trace.events) grouped[next[event.track]++] = event;
  trace.events = std::move(grouped);
}

}  // namespace

void sort_events(Trace& trace) {
  const auto order = [](const Event& a, const Event& b) { return comes_before(a, b); };
  std::vector<Event>& events = trace.events;
  if (!std::ranges::is_sorted(events, {}, &Event::track)) {
    // Copying the events track by track is the faster way, but holds them in memory twice.
    constexpr std::size_t most_copied = 1'000'000;
    if (events.size() > most_copied) return sort_runs(events, std::identity{}, order);
    group_by_track(trace);
  }
  for (auto first = events.begin(); first != events.end();) {
    const auto last =
        std::ranges::upper_bound(first, events.end(), first->track, {}, &Event::track);
    sort_runs(std::span{first, last}, std::identity{}, order);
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

void set_observed(TraceFile& file) {
  Trace& trace = file.trace;
  bool host = false;
  bool ops = false;
  bool device = false;
  bool device_calls = false;
  for (const Event& event : trace.events) {
    (event.kind == EventKind::span ? host : device) = true;
    ops |= event.category == Category::host_ops;
    device_calls |= event.category == Category::launch;
  }
  const std::string& format = file.source.format;
  const bool framework = host && (format == "kineto" || format == "xplane");
  // What no rule knows may be a device's work.
  const bool all_known = file.source.unknown.empty();
  trace.observed[Category::host_ops] = ops || framework;
  trace.observed[Category::input] = trace.observed[Category::compile] = framework;
  trace.observed[Category::device_ops] = trace.observed[Category::collective] = device && all_known;
  trace.observed[Category::transfer] = (device || (host && format == "kineto")) && all_known;
  trace.observed[Category::launch] = trace.observed[Category::wait] = device_calls;
}

void check_launches(const TraceIndex& index, std::span<const std::uint32_t> launches,
                    Quality& quality) {
  const Trace& trace = index.trace();
  const std::span<const TraceIndex::Call> calls = index.calls();
  std::vector<bool> has_work(calls.size());
  std::int64_t without_launch = 0;
  std::int64_t early = 0;
  Ns skew_ns = 0;
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::span) continue;
    const TraceIndex::Call* call = index.launch_of(event);
    if (call == nullptr) {
      ++without_launch;
      continue;
    }
    has_work[call - calls.data()] = true;
    if (const Ns lead = trace.events[call->event].start_ns - event.start_ns; lead > 0) {
      ++early;
      skew_ns = std::max(skew_ns, lead);
    }
  }
  quality["kernels_without_launch"] = without_launch;
  quality["launches_without_kernel"] = std::ranges::count_if(launches, [&](std::uint32_t id) {
    const TraceIndex::Call* call = index.call_with(id);
    return call == nullptr || !has_work[call - calls.data()];
  });
  quality["clock_skew_events"] = early;
  quality["clock_skew_ns"] = skew_ns;
}

}  // namespace stepbench::formats
