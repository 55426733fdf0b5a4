#include "stepbench/report/html/timeline_path.hpp"

#include <algorithm>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/replay/critical_path.hpp"
#include "stepbench/report/html/windows.hpp"

namespace stepbench::html {

std::vector<PathLeg> path_on_timeline(const Trace& trace) {
  constexpr std::size_t wanted_events = 30'000;
  const Step* typical = typical_step(trace);
  std::vector<Step> steps = ledger_steps(trace);
  if (typical == nullptr) return {};
  std::erase_if(steps, [&](const Step& step) { return step.track != typical->track; });
  const std::size_t in_step = trace.events.size() / std::max<std::size_t>(steps.size(), 1) + 1;
  if (steps.empty() || in_step > 10 * wanted_events) return {};

  const std::size_t count = std::clamp<std::size_t>(wanted_events / in_step, 1, steps.size());
  const auto middle = static_cast<std::size_t>(
      std::ranges::lower_bound(steps, typical->start_ns, {}, &Step::start_ns) - steps.begin());
  const std::size_t first = std::min(middle - std::min(middle, count / 2), steps.size() - count);
  const Trace part = replay::cut_out(trace, std::span{steps}.subspan(first, count));
  const replay::Graph graph = replay::graph_of(TraceIndex{part});
  const replay::Schedule schedule = replay::replay(graph);

  std::vector<PathLeg> legs;
  for (auto step = part.steps.rbegin(); step != part.steps.rend(); ++step) {
    Ns now = step->end_ns;
    for (const replay::PathStretch& stretch : critical_path(schedule, *step)) {
      if (stretch.length_ns == 0) continue;
      const TrackId track = graph.nodes[stretch.node].track;
      if (legs.empty() || legs.back().track != track || legs.back().start_ns != now)
        legs.push_back({track, now, now});
      legs.back().start_ns = now -= stretch.length_ns;
    }
  }
  std::ranges::reverse(legs);
  return legs;
}

}  // namespace stepbench::html
