#include "stepbench/ledger/op_table.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "stepbench/ledger/segments.hpp"
#include "stepbench/trace/conventions.hpp"
#include "stepbench/trace/nesting.hpp"

namespace stepbench {
namespace {

void sort_ops(std::vector<Op>& ops) {
  std::ranges::sort(ops, [](const Op& a, const Op& b) {
    return std::tie(b.self_ns, a.name, a.category, a.background) <
           std::tie(a.self_ns, b.name, b.category, b.background);
  });
  std::ranges::stable_partition(ops, [](const Op& op) { return op.category != Category::group; });
}

bool only_dispatches(Category category) {
  return category == Category::framework || category == Category::python ||
         category == Category::other_code;
}

// The times at which any worker thread is in an op or fetches input.
Segments work_of_workers(const TraceIndex& index, std::span<const TrackId> tracks) {
  const Trace& trace = index.trace();
  std::vector<Segments> layers;
  for (const TrackId id : tracks) {
    if (trace.tracks[id].role != TrackRole::worker) continue;
    Segments& working = layers.emplace_back();
    for_each_innermost(
        trace, index.events_on(id),
        [](const Event& event) { return event.category < Category::preempted; },
        [&](Ns start, Ns end, const Event& event) {
          if (event.category < Category::python) append(working, {start, end});
        });
  }
  return overlay_all(std::move(layers));
}

}  // namespace

std::vector<Op> op_table(const TraceIndex& index, std::span<const Step> steps) {
  std::vector<TrackId> tracks(index.trace().tracks.size());
  std::iota(tracks.begin(), tracks.end(), 0);
  return op_table(index, steps, tracks);
}

std::vector<Op> op_table(const TraceIndex& index, std::span<const Step> steps,
                         std::span<const TrackId> tracks) {
  const Trace& trace = index.trace();
  Segments stepping;
  for (const Step& step : steps) append(stepping, {step.start_ns, step.end_ns});
  const std::vector<bool> markers = conventions::markers_of(trace);
  const auto counts = [&](const Event& event) {
    if (event.category == Category::group && markers[event.name]) return false;
    const auto step = std::ranges::upper_bound(stepping, event.start_ns, {}, &Segment::end_ns);
    return event.kind != EventKind::off_cpu && step != stepping.end() &&
           (step->start_ns < event.end_ns || step->start_ns == event.start_ns);
  };

  struct Entry : Op {
    Ns within_input_ns = 0;
  };
  std::unordered_map<std::uint64_t, Entry> table;
  std::vector<Entry*> last_of_name(trace.names.size());  // nearly always the right one
  std::optional<Segments> delegated;
  for (const TrackId id : tracks) {
    const TrackRole role = trace.tracks[id].role;
    const bool background = role == TrackRole::background;
    const auto op_of = [&](const Event& event) -> Entry& {
      Entry*& last = last_of_name[event.name];
      if (last != nullptr && last->category == event.category && last->background == background)
        return *last;
      const std::uint64_t key = std::uint64_t{event.name} << 16 |
                                static_cast<unsigned>(event.category) << 1 | unsigned{background};
      const auto [entry, added] = table.try_emplace(key);
      if (added) {
        entry->second = {{.name = trace.names[event.name],
                          .category = event.category,
                          .background = background}};
      }
      return *(last = &entry->second);
    };
    Segments fetching;
    for (const EventIndex i : index.events_on(id)) {
      const Event& event = trace.events[i];
      if (!counts(event)) continue;
      if (event.category == Category::input) append(fetching, {event.start_ns, event.end_ns});
      Op& op = op_of(event);
      ++op.count;
      op.total_ns += event.end_ns - event.start_ns;
      // Kernels that overlap on a stream are not nested in each other.
      if (role == TrackRole::device) op.self_ns += event.end_ns - event.start_ns;
    }
    if (role == TrackRole::device) continue;
    for_each_innermost(trace, index.events_on(id), counts,
                       [&](Ns start, Ns end, const Event& event) {
                         Entry& op = op_of(event);
                         op.self_ns += end - start;
                         const Ns in_input = time_within(fetching, start, end);
                         op.within_input_ns += in_input;
                         // A call that hands its ops to a thread pool is in effect their parent, so
                         // their time is not its self time.
                         if (background || in_input > 0 || !only_dispatches(event.category)) return;
                         if (!delegated) delegated = work_of_workers(index, tracks);
                         op.self_ns -= time_within(*delegated, start, end);
                       });
  }

  std::vector<Op> ops;
  ops.reserve(table.size());
  for (auto& [key, op] : table) {
    if (op.self_ns > 0 && op.within_input_ns == op.self_ns && op.category != Category::group)
      op.category = Category::input;  // the row that its time went to
    ops.push_back(std::move(op));
  }
  sort_ops(ops);
  return ops;
}

}  // namespace stepbench
