#include "stepbench/ledger/replay/critical_path.hpp"

#include <algorithm>

namespace stepbench::replay {

std::vector<PathStretch> critical_path(const Schedule& schedule, const Step& step) {
  const Graph& graph = schedule.graph();
  const Node* last = graph.node_until(step.track, step.end_ns);
  if (last == nullptr) return {};
  const Ns begin_ns = schedule.time_on(step.track, step.start_ns);
  std::vector<PathStretch> path;
  NodeId id = graph.id_of(*last);
  Ns now = schedule.end_ns(id);
  const Edge* came_by = nullptr;
  while (now > begin_ns) {
    const bool before_its_wait = came_by != nullptr && came_by->from_ns <= graph.nodes[id].ready_ns;
    const Ns since_ns = before_its_wait ? schedule.start_ns(id) : schedule.ready_ns(id);
    const bool inferred = came_by != nullptr && came_by->kind == EdgeKind::inferred;
    path.push_back({id, now - std::max(since_ns, begin_ns), inferred});
    now = since_ns;
    came_by = nullptr;
    if (now > schedule.start_ns(id)) {
      came_by = &*std::ranges::max_element(graph.edges_into(id), {}, [&](const Edge& edge) {
        return schedule.time_in(edge.from, edge.from_ns);
      });
      id = came_by->from;
    } else {
      --id;  // a track's first node starts with the graph, which ends the loop
    }
  }
  return path;
}

}  // namespace stepbench::replay
