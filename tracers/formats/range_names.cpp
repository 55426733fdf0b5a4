#include "stepbench/tracers/formats/range_names.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "stepbench/trace/conventions.hpp"

namespace stepbench {

std::string_view range_stem(std::string_view name) {
  // VizTracer writes "step (/path/train.py:5)".
  if (const std::size_t place = name.find(" ("); place != 0 && place < name.size() &&
                                                 name.ends_with(')') &&
                                                 name.find(".py:", place) != name.npos)
    return name.substr(0, place);
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  if (digits == 0 || digits == name.size()) return name;
  const std::size_t end = name.find_last_not_of(" #_-:=", digits - 1) + 1;
  return end == 0 ? name : name.substr(0, end);
}

std::vector<RepeatingRange> repeating_ranges(const Trace& trace) {
  constexpr std::size_t most = 5;
  Names stems;
  std::vector<NameId> stem_of(trace.names.size());
  for (NameId id = 0; id < stem_of.size(); ++id) {
    stem_of[id] = stems.intern(range_stem(trace.names[id]));
  }

  struct Tally {
    NameId stem = 0;
    std::int64_t count = 0;
    double total_ns = 0;
    bool groups = false;
    bool repeats = false;
    TrackId track = 0;
    Ns reached_ns = std::numeric_limits<Ns>::min();
  };
  std::vector<Tally> tallies(stems.size());
  for (const Event& event : trace.events) {
    if (event.kind != EventKind::span || event.category == Category::launch ||
        event.category == Category::wait || event.category == Category::transfer ||
        event.category == Category::compile || conventions::is_profilers_own(trace, event) ||
        trace.tracks[event.track].role == TrackRole::background) {
      continue;
    }
    Tally& tally = tallies[stem_of[event.name]];
    tally.repeats = tally.count > 0;
    if (tally.track == event.track && event.end_ns <= tally.reached_ns) continue;
    tally = {stem_of[event.name],
             tally.count + 1,
             tally.total_ns + static_cast<double>(event.end_ns - event.start_ns),
             event.category == Category::group,
             tally.repeats,
             event.track,
             event.end_ns};
  }
  // An annotation counts even where it repeats only within itself, as a benchmark's loop does.
  std::erase_if(tallies, [](const Tally& tally) {
    return !(tally.groups ? tally.repeats : tally.count > 1) || tally.total_ns == 0;
  });

  // An annotation is the likelier step, unless it covers next to nothing.
  constexpr double annotation_weight = 1000;
  std::ranges::stable_sort(tallies, std::greater{}, [](const Tally& tally) {
    return tally.total_ns * (tally.groups ? annotation_weight : 1);
  });
  tallies.resize(std::min(tallies.size(), most));
  std::vector<RepeatingRange> ranges;
  ranges.reserve(tallies.size());
  for (const Tally& tally : tallies) {
    ranges.push_back(
        {stems[tally.stem], tally.count, static_cast<Ns>(std::min(tally.total_ns, 9e18))});
  }
  return ranges;
}

}  // namespace stepbench
