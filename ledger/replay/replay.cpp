#include "stepbench/ledger/replay/replay.hpp"

#include <algorithm>
#include <numeric>

#include "stepbench/support/sort_runs.hpp"

namespace stepbench::replay {

Ns Schedule::time_in(NodeId id, Ns time) const {
  const Node& node = graph_->nodes[id];
  // A call that waits may first have handed work over, a fixed time after its start.
  if (time <= node.ready_ns) return start_ns(id) + (time - node.start_ns);
  if (time == node.end_ns) return ends_[id];
  const double done =
      static_cast<double>(time - node.ready_ns) / static_cast<double>(node.work_ns());
  const Ns work_ns = ends_[id] - readies_[id];
  return readies_[id] + (work_ns == node.work_ns()
                             ? time - node.ready_ns
                             : static_cast<Ns>(done * static_cast<double>(work_ns)));
}

Ns Schedule::time_on(TrackId track, Ns time) const {
  const Node* node = graph_->node_until(track, time);
  if (node == nullptr) {
    const std::span<const Node> nodes = graph_->nodes_on(track);
    if (nodes.empty() || time <= graph_->start_ns) return time;
    return ends_[graph_->id_of(nodes.back())] + (time - nodes.back().end_ns);
  }
  const NodeId id = graph_->id_of(*node);
  return time == node->end_ns ? ends_[id] : std::min(time_in(id, time), ends_[id]);
}

double Schedule::step_ns() const {
  const std::vector<Step>& steps = graph_->trace->steps;
  Ns total = 0;
  for (const Step& step : steps)
    total += time_on(step.track, step.end_ns) - time_on(step.track, step.start_ns);
  return static_cast<double>(total) / static_cast<double>(steps.size());
}

Trace Schedule::trace() const {
  Trace moved = *graph_->trace;
  moved.links.clear();
  for (Step& step : moved.steps) {
    step.start_ns = time_on(step.track, step.start_ns);
    step.end_ns = time_on(step.track, step.end_ns);
  }
  for (Event& event : moved.events) {
    const Node* before = graph_->node_until(event.track, event.start_ns);
    event.end_ns = time_on(event.track, event.end_ns);
    // Device work that followed at once starts after the empty gap that holds its edges.
    const bool after_gap = before != nullptr && before->end_ns == event.start_ns &&
                           before != &graph_->nodes_on(event.track).back() &&
                           before[1].end_ns == event.start_ns;
    const Ns start_ns =
        after_gap ? ends_[graph_->id_of(before[1])] : time_on(event.track, event.start_ns);
    event.start_ns = std::min(start_ns, event.end_ns);
  }
  return moved;
}

Schedule replay(const Graph& graph, const Edits& edits) {
  Schedule schedule;
  schedule.graph_ = &graph;
  schedule.readies_.resize(graph.nodes.size());
  schedule.ends_.resize(graph.nodes.size());

  // In this order, all that a node depends on comes before it.
  std::vector<NodeId> order(graph.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto ready_of = [&](NodeId id) { return graph.nodes[id].ready_ns; };
  sort_runs(order, ready_of);

  for (const NodeId id : order) {
    Ns ready_ns = schedule.start_ns(id);
    for (const Edge& edge : graph.edges_into(id))
      ready_ns = std::max(ready_ns, schedule.time_in(edge.from, edge.from_ns));
    const Ns saved_ns = edits.saved_ns.empty() ? 0 : edits.saved_ns[id];
    schedule.readies_[id] = ready_ns;
    schedule.ends_[id] = ready_ns + std::max<Ns>(graph.nodes[id].work_ns() - saved_ns, 0);
  }
  return schedule;
}

}  // namespace stepbench::replay
