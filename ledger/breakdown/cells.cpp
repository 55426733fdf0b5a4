#include "stepbench/ledger/breakdown/cells.hpp"

#include <algorithm>
#include <array>

#include "stepbench/ledger/partition.hpp"
#include "stepbench/ledger/pauses.hpp"

namespace stepbench::breakdown {

std::vector<bool> light_names(const Trace& trace) {
  // A trace of release 0.1 does not list its heavy tracers' names.
  std::vector<bool> light(trace.names.size(), !trace.costs.empty());
  for (const EventCost& cost : trace.costs) {
    for (const NameId name : cost.names) light[name] = false;
  }
  if (!trace.costs.empty()) return light;
  for (const Event& event : trace.events) {
    if (light[event.name]) continue;
    const Step* step = step_at(trace.steps, event.start_ns);
    light[event.name] = (step != nullptr && step->phase == Phase::measured) ||
                        trace.names[event.name].starts_with(garbage_collection_span);
  }
  return light;
}

Trace light_part(const Trace& trace, const std::vector<bool>& light) {
  Trace part{.names = trace.names, .tracks = trace.tracks, .steps = trace.steps};
  for (const Event& event : trace.events) {
    if (light[event.name] && event.kind == EventKind::span) part.events.push_back(event);
  }
  return part;
}

void add_cells(const TraceIndex& whole, const TraceIndex& light, Cells& cells) {
  const Trace& trace = whole.trace();
  const Partition by_all{whole};
  const Partition by_spans{light};
  std::map<TrackId, Segments> off_cpu;
  std::array<PerRow<PerRow<Ns>>, 3> sums{};  // by state, spans and row
  for (const Step& step : trace.steps) {
    const auto [entry, added] = off_cpu.try_emplace(step.track);
    if (added) entry->second = off_cpu_of(trace, whole.events_on(step.track));
    const std::array running{Segment{step.start_ns, step.end_ns}};
    const Segments states = overlay(clip(entry->second, step.start_ns, step.end_ns), running);
    const Segments spans = by_spans.of(step);
    auto state = states.begin();
    auto span = spans.begin();
    for (const Segment& part : by_all.of(step)) {
      for (Ns now = part.start_ns; now < part.end_ns;) {
        while (state->end_ns <= now) ++state;
        while (span->end_ns <= now) ++span;
        const Ns until = std::min({part.end_ns, state->end_ns, span->end_ns});
        const CpuState cpu = state->rank == 0               ? CpuState::running
                             : state->row == Category::wait ? CpuState::blocked
                                                            : CpuState::preempted;
        sums[static_cast<std::size_t>(cpu)][span->row][part.row] += until - now;
        now = until;
      }
    }
  }
  for (const CpuState state : {CpuState::running, CpuState::blocked, CpuState::preempted}) {
    for (const Category spans : ledger_rows) {
      for (const Category row : ledger_rows) {
        const Ns time = sums[static_cast<std::size_t>(state)][spans][row];
        if (time > 0) cells[{spans, state, row}] += static_cast<double>(time);
      }
    }
  }
}

}  // namespace stepbench::breakdown
