#include "stepbench/tracers/formats/async_ops.hpp"

#include <algorithm>
#include <string>

#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {

void AsyncOps::note(NameId name, Ns time_ns, Names& names) {
  constexpr std::string_view prefix = "end: ";
  while (op_of_mark_.size() <= name) {
    const std::string_view text = names[static_cast<NameId>(op_of_mark_.size())];
    op_of_mark_.push_back(text.starts_with(prefix)
                              ? std::optional{names.intern(text.substr(prefix.size()))}
                              : std::nullopt);
  }
  if (op_of_mark_[name] && std::abs(time_ns) < max_time_ns)
    ends_[*op_of_mark_[name]].times_ns.push_back(time_ns);
}

std::optional<Ns> AsyncOps::take_end(NameId name, Ns from_ns) {
  constexpr std::size_t most_at_once = 256;
  const auto found = ends_.find(name);
  if (found == ends_.end()) return std::nullopt;
  auto& [times_ns, taken] = found->second;
  if (taken.empty()) {
    std::ranges::sort(times_ns);
    taken.resize(times_ns.size());
  }
  const std::size_t first = std::ranges::lower_bound(times_ns, from_ns) - times_ns.begin();
  for (std::size_t i = first; i < std::min(first + most_at_once, taken.size()); ++i) {
    if (taken[i]) continue;
    taken[i] = true;
    return times_ns[i];
  }
  return std::nullopt;
}

void AsyncOps::extend_last(NameId name, Ns base_ns, Trace& trace, std::vector<ThreadFacts>& facts) {
  constexpr Ns least_ns = 5000;
  constexpr std::size_t most_beside = 8;
  Event& op = trace.events.back();
  const std::optional<Ns> end_ns = take_end(name, op.start_ns - base_ns);
  if (!end_ns || *end_ns + base_ns < op.end_ns + least_ns ||
      *end_ns + base_ns - op.start_ns > max_duration_ns)
    return;
  op.end_ns = *end_ns + base_ns;

  std::vector<Beside>& besides = besides_[op.track];
  auto free = std::ranges::min_element(besides, {}, &Beside::busy_until_ns);
  if (free == besides.end() ||
      (free->busy_until_ns > op.start_ns && besides.size() < most_beside)) {
    const Track& thread = trace.tracks[op.track];
    facts.push_back({.process = facts[op.track].process, .works = true});
    free = besides.insert(
        besides.end(), {trace.add_track({thread.name + ": asynchronous ops", thread.role, -1}), 0});
  }
  free->busy_until_ns = op.end_ns;
  op.track = free->track;
  extended_.push_back(static_cast<EventIndex>(trace.events.size() - 1));
}

void AsyncOps::cut_off_successors(Trace& trace) const {
  constexpr Ns longest_return_ns = 5000;
  if (extended_.empty()) return;
  std::vector<const Event*> runs;
  for (const Event& event : trace.events) {
    if (event.category == Category::framework &&
        trace.names[event.name] == "ThunkExecutor::Execute")
      runs.push_back(&event);
  }
  std::ranges::sort(runs, {}, &Event::end_ns);
  for (const EventIndex index : extended_) {
    Event& op = trace.events[index];
    const auto later = std::ranges::upper_bound(runs, op.end_ns, {}, &Event::end_ns);
    if (later == runs.begin()) continue;
    const Event& run = *later[-1];
    if (run.end_ns > op.end_ns - longest_return_ns && run.start_ns > op.start_ns)
      op.end_ns = run.start_ns;
  }
}

}  // namespace stepbench::formats
