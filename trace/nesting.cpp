#include "stepbench/trace/nesting.hpp"

#include <algorithm>
#include <tuple>

namespace stepbench {

std::vector<std::vector<EventIndex>> events_by_track(const Trace& trace) {
  std::vector<std::vector<EventIndex>> tracks(trace.tracks.size());
  for (EventIndex i = 0; i < trace.events.size(); ++i) tracks[trace.events[i].track].push_back(i);
  const auto key = [&](EventIndex i) {
    return std::tuple{trace.events[i].start_ns, -trace.events[i].end_ns, i};
  };
  for (std::vector<EventIndex>& order : tracks) {
    if (!std::ranges::is_sorted(order, {}, key)) std::ranges::sort(order, {}, key);
  }
  return tracks;
}

}  // namespace stepbench
