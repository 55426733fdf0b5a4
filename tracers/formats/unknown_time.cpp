#include "stepbench/tracers/formats/unknown_time.hpp"

#include <algorithm>
#include <functional>
#include <limits>

namespace stepbench::formats {

void UnknownTime::add(std::string_view category, std::string_view process, std::string_view thread,
                      bool left_out, Ns start_ns, Ns end_ns) {
  if (start_ns == end_ns) return;
  Group& group = groups_[{category, process, thread, left_out}];
  ++group.count;
  auto& intervals = group.intervals;
  // Events mostly come in order, so joining each to the last keeps this list short.
  while (!intervals.empty() && intervals.back().first <= end_ns &&
         start_ns <= intervals.back().second) {
    start_ns = std::min(start_ns, intervals.back().first);
    end_ns = std::max(end_ns, intervals.back().second);
    intervals.pop_back();
  }
  intervals.emplace_back(start_ns, end_ns);
}

std::vector<UnknownEvents> UnknownTime::list(Ns length_ns) {
  constexpr std::size_t most = 20;
  std::vector<UnknownEvents> all;
  for (auto& [key, group] : groups_) {
    std::ranges::sort(group.intervals);
    double total_ns = 0;
    Ns reached_ns = std::numeric_limits<Ns>::min();
    for (const auto& [start_ns, end_ns] : group.intervals) {
      if (end_ns <= reached_ns) continue;
      total_ns += static_cast<double>(end_ns - std::max(start_ns, reached_ns));
      reached_ns = end_ns;
    }
    const auto& [category, process, thread, left_out] = key;
    all.push_back({std::string{category}, std::string{process}, std::string{thread}, group.count,
                   total_ns / static_cast<double>(std::max<Ns>(length_ns, 1)), left_out});
  }
  std::ranges::stable_sort(all, std::greater{}, &UnknownEvents::share);
  all.resize(std::min(all.size(), most));
  return all;
}

}  // namespace stepbench::formats
