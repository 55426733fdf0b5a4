#include <algorithm>
#include <map>
#include <numeric>

#include "stepbench/tracers/formats/read_trace.hpp"

namespace stepbench {
namespace {

std::vector<TrackId> match_tracks(Trace& live, const Trace& imported) {
  const auto own_tracks = std::ssize(live.tracks);
  std::vector<TrackId> ids;
  for (Track track : imported.tracks) {
    const bool device = track.role == TrackRole::device;
    const auto end = live.tracks.begin() + own_tracks;
    const auto same = std::find_if(live.tracks.begin(), end, [&](const Track& other) {
      return other.id == track.id && (other.role == TrackRole::device) == device &&
             other.device == track.device;
    });
    if (same != end) {
      ids.push_back(static_cast<TrackId>(same - live.tracks.begin()));
      continue;
    }
    // Linux numbers its threads below this. A larger id is a profiler's hash of one.
    constexpr std::uint64_t thread_id_limit = 1 << 22;
    const bool hashed = static_cast<std::uint64_t>(track.id) > thread_id_limit;
    if (track.role == TrackRole::step && hashed && !live.steps.empty()) {
      ids.push_back(live.steps.back().track);
      continue;
    }
    if (track.role == TrackRole::step) track.role = TrackRole::worker;
    ids.push_back(live.add_track(std::move(track)));
  }
  return ids;
}

// What to add to the imported correlation ids, so that none equals a live one.
std::uint32_t correlation_shift(const Trace& live) {
  std::uint32_t highest = 0;
  for (const Event& event : live.events) highest = std::max(highest, event.correlation);
  return highest;
}

// Returns the new id of each imported detail, indexed by the old one.
std::vector<DetailId> merge_details(Trace& live, const Trace& imported,
                                    const std::vector<NameId>& names) {
  const std::vector<StackId> stacks = live.stacks.add_table(imported.stacks);
  std::vector<DetailId> ids{no_detail};
  for (const OpDetail& detail : imported.details) {
    if (live.details.size() == max_op_details) {
      ++live.quality["dropped_op_details"];
      ids.push_back(no_detail);
      continue;
    }
    live.details.push_back({names[detail.shapes], names[detail.types], stacks[detail.stack],
                            detail.scope ? std::optional{names[*detail.scope]} : std::nullopt,
                            detail.work});
    ids.push_back(static_cast<DetailId>(live.details.size()));
  }
  return ids;
}

// A profiler's clock is matched to ours only to a microsecond or so. An op that seems to start just
// before the span that it lies in would lose all its time to that span.
class StartSnapper {
 public:
  explicit StartSnapper(const Trace& live) {
    for (const Event& event : live.events) {
      if (event.kind == EventKind::span)
        spans_.push_back({{event.track, event.start_ns}, event.end_ns});
    }
    std::ranges::sort(spans_);
  }

  void snap(Event& event) {
    constexpr Ns tolerance_ns = 2000;
    const Place given{event.track, event.start_ns};
    const Ns latest =
        std::min(event.start_ns + tolerance_ns, std::midpoint(event.start_ns, event.end_ns));
    for (auto span = std::ranges::lower_bound(spans_, given, {}, &LiveSpan::first);
         span != spans_.end() && span->first <= Place{event.track, latest}; ++span) {
      if (event.end_ns < span->second) moved_[given] = event.start_ns = span->first.second;
    }
  }

  // The start that `snap` gave to events that started at `time`.
  Ns moved(TrackId track, Ns time) const {
    const auto found = moved_.find({track, time});
    return found == moved_.end() ? time : found->second;
  }

 private:
  using Place = std::pair<TrackId, Ns>;
  using LiveSpan = std::pair<Place, Ns>;

  std::vector<LiveSpan> spans_;
  std::map<Place, Ns> moved_;
};

}  // namespace

void merge_trace(Trace& live, const Trace& imported, Ns offset_ns) {
  const std::vector<TrackId> tracks = match_tracks(live, imported);
  std::vector<NameId> names(imported.names.size());
  for (NameId id = 0; id < names.size(); ++id) names[id] = live.names.intern(imported.names[id]);

  const std::vector<DetailId> details = merge_details(live, imported, names);
  const std::uint32_t shift = correlation_shift(live);
  StartSnapper starts{live};
  live.events.reserve(live.events.size() + imported.events.size());
  for (Event event : imported.events) {
    event.start_ns += offset_ns;
    event.end_ns += offset_ns;
    event.name = names[event.name];
    event.track = tracks[event.track];
    if (event.correlation != 0) event.correlation += shift;
    event.set_detail(details[event.detail]);
    starts.snap(event);
    live.events.push_back(event);
  }
  for (const CounterSample& sample : imported.counters) {
    live.counters.push_back({sample.time_ns + offset_ns, names[sample.name], sample.value});
  }
  for (const Link& link : imported.links) {
    const TrackId from = tracks[link.from_track];
    const TrackId to = tracks[link.to_track];
    live.links.push_back({link.kind, names[link.name], from, to,
                          starts.moved(from, link.from_ns + offset_ns),
                          starts.moved(to, link.to_ns + offset_ns)});
  }
  for (const ProfilerOverhead& overhead : imported.overheads) {
    live.overheads.push_back(
        {overhead.start_ns + offset_ns, overhead.end_ns + offset_ns, names[overhead.name]});
  }
  for (const Mark& mark : imported.marks) {
    const TrackId track = tracks[mark.track];
    live.marks.push_back(
        {starts.moved(track, mark.time_ns + offset_ns), track, mark.kind, mark.amount});
  }
  for (const auto& [name, count] : imported.quality) live.quality[name] += count;
  for (const Category row : ledger_rows) live.observed[row] |= imported.observed[row];
}

}  // namespace stepbench
