#include "stepbench/ledger/pauses.hpp"

#include <algorithm>

#include "stepbench/ledger/segments.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {
namespace {

const Step* step_during(const Trace& trace, const Event& event) {
  return step_at(trace.steps, event.start_ns + (event.end_ns - event.start_ns) / 2);
}

std::vector<CompilingStep> compiling_steps(const Trace& trace) {
  constexpr std::size_t most_listed = 1000;
  std::map<const Step*, std::vector<const Event*>> by_step;
  for (const Event& event : trace.events) {
    if (event.category != Category::compile) continue;
    if (const Step* step = step_during(trace, event)) by_step[step].push_back(&event);
  }
  std::vector<CompilingStep> steps;
  for (auto& [step, events] : by_step) {
    if (steps.size() == most_listed) break;
    std::ranges::sort(events, {}, &Event::start_ns);
    Segments covered;
    for (const Event* event : events) append(covered, {event->start_ns, event->end_ns});
    const Event* longest = std::ranges::max(
        events, {}, [](const Event* event) { return event->end_ns - event->start_ns; });
    steps.push_back({std::string{name_of(step->phase)}, step->index,
                     time_within(covered, step->start_ns, step->end_ns),
                     trace.names[longest->name]});
  }
  return steps;
}

GarbageCollection garbage_collection(const Trace& trace) {
  GarbageCollection found{.steps = std::ranges::count(trace.steps, Phase::measured, &Step::phase)};
  for (const Event& event : trace.events) {
    if (event.category != Category::python) continue;
    if (!trace.names[event.name].starts_with(garbage_collection_span)) continue;
    const Step* step = step_during(trace, event);
    if (step == nullptr || step->phase != Phase::measured) continue;
    ++found.collections;
    found.total_ns += event.end_ns - event.start_ns;
    found.longest_ns = std::max(found.longest_ns, event.end_ns - event.start_ns);
  }
  return found;
}

}  // namespace

void find_pauses(const Trace& trace, Result& result) {
  result.compiles = compiling_steps(trace);
  if (const GarbageCollection found = garbage_collection(trace); found.steps > 0) {
    result.garbage_collection = found;
  }
}

}  // namespace stepbench
