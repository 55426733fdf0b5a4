#include <map>
#include <numeric>

#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::attribution {
namespace {

double SourceLine::* part_for(const Share& share) {
  if (share.on_device) return &SourceLine::device_ns;
  if (share.row == Category::wait || share.row == Category::preempted) return &SourceLine::wait_ns;
  return share.row < Category::python ? &SourceLine::ops_ns : &SourceLine::python_ns;
}

// JAX marks where some waits begin, and then blocks outside any event.
Ns end_of_wait(const Trace& trace, std::span<const EventIndex> from_call_on) {
  constexpr Ns longest_gap_ns = 50'000;
  const Event& call = trace.events[from_call_on.front()];
  if (!any_match(rules::starts_of_waits, trace.names[call.name])) return call.end_ns;
  for (const EventIndex index : from_call_on.subspan(1)) {
    const Event& next = trace.events[index];
    if (next.start_ns > call.end_ns + longest_gap_ns) break;
    if (next.kind == EventKind::off_cpu) return std::max(next.end_ns, call.end_ns);
  }
  return call.end_ns;
}

// While the step's thread waits, the ledger gives the time to what it waits for. So these are found
// on the thread's own timeline. Of nested calls the outermost counts.
void add_syncs(const Split& split, std::vector<SourceLine>& lines) {
  const Places& places = split.places;
  const Trace& trace = places.trace();
  const TrackId track = places.steps().front().track;
  std::map<std::pair<LineId, NameId>, double> times;
  Ns busy_until = std::numeric_limits<Ns>::min();
  const std::span<const EventIndex> events = places.events_on(track);
  for (std::size_t i = 0; i < events.size(); ++i) {
    const EventIndex index = events[i];
    const Event& event = trace.events[index];
    const Meaning::Kind kind = places.meaning(event).kind;
    const bool waits = event.kind == EventKind::span && kind == Meaning::Kind::plain &&
                       event.category == Category::wait;
    if ((!waits && kind != Meaning::Kind::sync) || event.start_ns < busy_until) continue;
    const PlaceId place = places.place_of(index);
    if (places[place].phase == StepPhase::input ||
        step_at(places.steps(), event.start_ns) == nullptr)
      continue;
    busy_until = end_of_wait(trace, events.subspan(i));
    const std::uint32_t spot =
        places.timeline(track).at(std::midpoint(event.start_ns, busy_until)).spot;
    for (const auto& [line, weight] :
         split.finder.lines_of({.place = place, .on_device = true, .spot = spot})) {
      if (weight > 0.25)
        times[{line, event.name}] +=
            weight * static_cast<double>(busy_until - event.start_ns) / split.calls;
    }
  }
  for (const auto& [key, ns] : times) {
    SourceLine& line = lines[key.first];
    std::string_view name = trace.names[key.second];
    if (name.starts_with(conventions::sync)) name.remove_prefix(conventions::sync.size());
    if (ns >= line.sync_ns) line.sync = name;
    line.sync_ns += ns;
  }
}

}  // namespace

void add_lines(const Split& split, Result& result) {
  constexpr std::size_t most_lines = 100;
  std::vector<SourceLine> lines = split.places.lines();
  if (lines.size() == 1) return;
  for (const Share& share : split.shares) {
    for (const auto& [id, weight] : split.finder.lines_of(share)) {
      lines[id].ns += weight * share.ns;
      lines[id].*part_for(share) += weight * share.ns;
    }
  }
  add_syncs(split, lines);
  lines.erase(lines.begin());
  std::ranges::stable_sort(lines, std::greater{}, &SourceLine::ns);
  for (SourceLine& line : lines) {
    if ((line.ns > 0 && result.lines.size() < most_lines) || !line.sync.empty())
      result.lines.push_back(std::move(line));
  }
}

}  // namespace stepbench::attribution
