#include "stepbench/ledger/replay/graph.hpp"

#include <algorithm>
#include <optional>

#include "stepbench/trace/conventions.hpp"
#include "stepbench/trace/nesting.hpp"

namespace stepbench::replay {
namespace {

// From this instant on, the thread is in `state`. A step's boundary repeats the state before it.
struct Cut {
  Ns time_ns;
  std::optional<CpuState> state;
};

std::vector<Cut> cuts_of(const TraceIndex& index, TrackId track) {
  const Trace& trace = index.trace();
  std::vector<Cut> cuts;
  for (const EventIndex i : index.events_on(track)) {
    const Event& event = trace.events[i];
    if (event.kind != EventKind::off_cpu) continue;
    const bool blocked = event.category == Category::wait;
    cuts.push_back({event.start_ns, blocked ? CpuState::blocked : CpuState::preempted});
    cuts.push_back({event.end_ns, CpuState::running});
  }
  for (const Step& step : trace.steps) {
    if (step.track == track) cuts.insert(cuts.end(), {{step.start_ns, {}}, {step.end_ns, {}}});
  }
  std::ranges::stable_sort(cuts, {}, &Cut::time_ns);
  return cuts;
}

void add_nodes(const TraceIndex& index, TrackId track, const std::vector<bool>& markers,
               Graph& graph) {
  const Trace& trace = index.trace();
  const std::vector<Cut> cuts = cuts_of(index, track);
  auto cut = cuts.begin();
  Node node{.end_ns = graph.start_ns, .track = track};
  const auto extend_to = [&](Ns end_ns, EventIndex event) {
    for (node.event = event; node.end_ns < end_ns; graph.nodes.push_back(node)) {
      for (; cut != cuts.end() && cut->time_ns <= node.end_ns; ++cut)
        node.state = cut->state.value_or(node.state);
      node.start_ns = node.ready_ns = node.end_ns;
      node.end_ns = cut == cuts.end() ? end_ns : std::min(end_ns, cut->time_ns);
    }
  };
  const bool stream = trace.tracks[track].role == TrackRole::device;
  for_each_innermost(
      trace, index.events_on(track),
      [&](const Event& event) { return event.kind != EventKind::off_cpu && !markers[event.name]; },
      [&](Ns start, Ns end, const Event& event) {
        // Even work that follows at once has a gap before it, for its edges to lead into.
        if (stream && start == node.end_ns) graph.nodes.push_back({start, start, start, track});
        extend_to(start, TraceIndex::no_event);
        extend_to(end, static_cast<EventIndex>(&event - trace.events.data()));
      });
  if (!cuts.empty()) extend_to(cuts.back().time_ns, TraceIndex::no_event);
}

}  // namespace

std::span<const Node> Graph::nodes_on(TrackId track) const {
  return std::span{nodes}.subspan(first_nodes[track], first_nodes[track + 1] - first_nodes[track]);
}

const Node* Graph::node_until(TrackId track, Ns time) const {
  const std::span<const Node> own = nodes_on(track);
  const auto found = std::ranges::lower_bound(own, time, {}, &Node::end_ns);
  return found == own.end() || time <= start_ns ? nullptr : &*found;
}

std::span<const Edge> Graph::edges_into(NodeId id) const {
  return std::span{edges}.first(first_edges[id + 1]).subspan(first_edges[id]);
}

Category Graph::category_of(const Node& node) const {
  if (node.event == TraceIndex::no_event) return Category::unattributed;
  const Category category = trace->events[node.event].category;
  return category == Category::group ? Category::unattributed : category;
}

Graph graph_of(const TraceIndex& index) {
  const Trace& trace = index.trace();
  Graph graph{&trace, trace.steps.front().start_ns};
  const std::vector<bool> markers = conventions::markers_of(trace);
  graph.nodes.reserve(2 * trace.events.size());
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    graph.first_nodes.push_back(static_cast<NodeId>(graph.nodes.size()));
    add_nodes(index, id, markers, graph);
  }
  graph.first_nodes.push_back(static_cast<NodeId>(graph.nodes.size()));
  add_edges(index, graph);
  return graph;
}

Trace cut_out(const Trace& trace, std::span<const Step> steps) {
  const Ns start_ns = steps.front().start_ns;
  const Ns end_ns = std::ranges::max(steps, {}, &Step::end_ns).end_ns;
  Trace part{.names = trace.names,
             .tracks = trace.tracks,
             .steps = {steps.begin(), steps.end()},
             .costs = trace.costs,
             .one_cpu = trace.one_cpu,
             .samples = trace.samples,
             .observed = trace.observed};
  for (Event event : trace.events) {
    if (event.start_ns >= end_ns || (event.start_ns < start_ns && event.end_ns <= start_ns))
      continue;
    event.start_ns = std::max(event.start_ns, start_ns);
    event.end_ns = std::min(event.end_ns, end_ns);
    event.set_detail(no_detail);
    part.events.push_back(event);
  }
  for (const CounterSample& sample : trace.counters) {
    if (trace.names[sample.name] == worker_faults_counter) part.counters.push_back(sample);
  }
  for (const Link& link : trace.links) {
    if (start_ns <= link.from_ns && link.to_ns <= end_ns) part.links.push_back(link);
  }
  return part;
}

}  // namespace stepbench::replay
