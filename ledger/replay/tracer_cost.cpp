#include "stepbench/ledger/replay/tracer_cost.hpp"

#include <algorithm>

#include "stepbench/trace/conventions.hpp"
#include "stepbench/trace/samples.hpp"

namespace stepbench::replay {
namespace {

void charge_events(const Graph& graph, CostEdits& made) {
  const Trace& trace = *graph.trace;
  std::vector<const EventCost*> cost_of(trace.names.size());
  for (const EventCost& cost : trace.costs) {
    for (const NameId name : cost.names) cost_of[name] = &cost;
  }
  for (const Event& event : trace.events) {
    const EventCost* cost = cost_of[event.name];
    if (cost == nullptr || cost->total_ns() == 0) continue;
    const auto charge = [&](Ns time, Ns cost_ns) {
      if (const Node* node = graph.node_until(event.track, time))
        made.edits.saved_ns[graph.id_of(*node)] += cost_ns;
    };
    charge(event.start_ns, cost->outside_ns / 2);
    charge(event.start_ns + 1, cost->inside_ns);
    charge(event.end_ns + 1, cost->outside_ns - cost->outside_ns / 2);
    const bool counts = trace.tracks[event.track].role != TrackRole::background;
    if (counts && step_at(trace.steps, event.start_ns) != nullptr)
      ++made.events[cost - trace.costs.data()];
  }
}

// What a stretch is too short for comes off the next ones, but only a few events' worth: a cost
// that was put too high must not eat into distant work.
void carry_over(const Graph& graph, std::vector<Ns>& saved_ns) {
  Ns most_ns = 0;
  for (const EventCost& cost : graph.trace->costs) most_ns = std::max(most_ns, 4 * cost.total_ns());
  Ns owed_ns = 0;
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (graph.starts_track(id) || node.ready_ns > node.start_ns) owed_ns = 0;
    owed_ns += saved_ns[id];
    saved_ns[id] = node.state == CpuState::running ? std::min(owed_ns, node.work_ns()) : 0;
    owed_ns = std::min(owed_ns - saved_ns[id], most_ns);
  }
}

// Samples come evenly in the thread's CPU time.
void charge_samples(const Graph& graph, CostEdits& made) {
  const Trace& trace = *graph.trace;
  if (!trace.samples) return;
  const Samples& samples = *trace.samples;
  const double share =
      std::min(static_cast<double>(samples.cost_ns) / static_cast<double>(samples.period_ns), 0.5);
  double owed_ns = 0;
  for (const Node& node : graph.nodes) {
    const Track& track = trace.tracks[node.track];
    if (track.id != samples.thread_id || track.role == TrackRole::device) continue;
    if (node.state != CpuState::running || graph.category_of(node) == Category::wait) continue;
    Ns& saved_ns = made.edits.saved_ns[graph.id_of(node)];
    owed_ns += share * static_cast<double>(node.work_ns() - saved_ns);
    const auto taken_ns = static_cast<Ns>(owed_ns);
    owed_ns -= static_cast<double>(taken_ns);
    saved_ns += taken_ns;
    if (taken_ns > 0 && step_at(trace.steps, node.start_ns) != nullptr) made.sampler_ns += taken_ns;
  }
}

// The trace does not say which ops took those faults, so each has a part by its length.
void charge_worker_faults(const Graph& graph, CostEdits& made) {
  const Trace& trace = *graph.trace;
  const auto counter = std::ranges::find(
      trace.counters, worker_faults_counter,
      [&](const CounterSample& sample) { return std::string_view{trace.names[sample.name]}; });
  if (counter == trace.counters.end()) return;
  const auto left_ns = [&](const Node& node) {
    const bool in_op = trace.tracks[node.track].role == TrackRole::worker &&
                       graph.category_of(node) == Category::host_ops;
    return in_op ? static_cast<double>(node.work_ns() - made.edits.saved_ns[graph.id_of(node)]) : 0;
  };
  double total_ns = 0;
  for (const Node& node : graph.nodes) total_ns += left_ns(node);
  if (total_ns <= 0) return;
  const double share =
      std::clamp(counter->value * static_cast<double>(trace.steps.size()) / total_ns, 0.0, 0.5);
  for (const Node& node : graph.nodes) {
    const auto taken_ns = static_cast<Ns>(share * left_ns(node));
    made.edits.saved_ns[graph.id_of(node)] += taken_ns;
    made.faults_ns += taken_ns;
  }
}

// Another tool's profiler may list its own overhead.
void charge_profiler(const Graph& graph, CostEdits& made) {
  const Trace& trace = *graph.trace;
  for (const Node& node : graph.nodes) {
    if (node.event != TraceIndex::no_event &&
        conventions::is_profilers_own(trace, trace.events[node.event]))
      made.edits.saved_ns[graph.id_of(node)] = node.work_ns();
  }
}

}  // namespace

CostEdits without_tracers(const Graph& graph) {
  CostEdits made{{std::vector<Ns>(graph.nodes.size())},
                 std::vector<std::int64_t>(graph.trace->costs.size())};
  charge_events(graph, made);
  carry_over(graph, made.edits.saved_ns);
  charge_samples(graph, made);
  charge_worker_faults(graph, made);
  charge_profiler(graph, made);
  return made;
}

}  // namespace stepbench::replay
