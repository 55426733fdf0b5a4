#include "stepbench/ledger/breakdown/replayed_steps.hpp"

#include <algorithm>
#include <limits>

#include "stepbench/ledger/op_table.hpp"
#include "stepbench/ledger/replay/critical_path.hpp"
#include "stepbench/ledger/replay/tracer_cost.hpp"
#include "stepbench/trace/samples.hpp"

namespace stepbench::breakdown {
namespace {

using replay::Graph;
using replay::Schedule;

std::size_t steps_holding(std::size_t events, const Trace& trace, std::span<const Step> steps) {
  return events * steps.size() / std::max<std::size_t>(trace.events.size(), 1);
}

void add_paths(const Schedule& schedule, PathTotals& totals) {
  const Graph& graph = schedule.graph();
  const Trace& trace = *graph.trace;
  constexpr NameId no_name = std::numeric_limits<NameId>::max();
  std::map<std::tuple<NameId, Category, TrackRole>, Ns> sums;
  for (const Step& step : trace.steps) {
    for (const replay::PathStretch& stretch : critical_path(schedule, step)) {
      const replay::Node& node = graph.nodes[stretch.node];
      const Category row = graph.category_of(node);
      const TrackRole role = trace.tracks[node.track].role == TrackRole::device ? TrackRole::device
                             : node.track == step.track                         ? TrackRole::step
                                                                                : TrackRole::worker;
      const NameId name = row == Category::unattributed ? no_name : trace.events[node.event].name;
      sums[{name, row, role}] += stretch.length_ns;
      totals.inferred |= stretch.inferred;
    }
  }
  for (const auto& [key, time] : sums) {
    const auto [name, row, role] = key;
    totals.parts[{name == no_name ? "" : trace.names[name], row, std::string{name_of(role)}}] +=
        static_cast<double>(time);
  }
}

void note_stacks_kept(const Schedule& schedule, std::vector<float>& kept) {
  const Graph& graph = schedule.graph();
  const Trace& trace = *graph.trace;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const Ns time = trace.samples->stacks[i].time_ns;
    const Step* step = step_at(trace.steps, time);
    const replay::Node* node = step == nullptr ? nullptr : graph.node_until(step->track, time);
    if (node == nullptr) continue;
    const replay::NodeId id = graph.id_of(*node);
    kept[i] = static_cast<float>(schedule.end_ns(id) - schedule.start_ns(id)) /
              static_cast<float>(node->end_ns - node->start_ns);
  }
}

void add_removed(const Trace& trace, const replay::CostEdits& cost, ReplayedSteps& totals) {
  totals.sampler_ns += static_cast<double>(cost.sampler_ns);
  const auto add = [&](const std::string& tracer, std::int64_t events, Ns time_ns) {
    auto entry = std::ranges::find(totals.removed, tracer, &RemovedCost::tracer);
    if (entry == totals.removed.end()) entry = totals.removed.insert(entry, {tracer});
    entry->events += static_cast<double>(events);
    entry->step_ns += static_cast<double>(time_ns);
  };
  for (std::size_t i = 0; i < trace.costs.size(); ++i) {
    if (cost.events[i] > 0)
      add(trace.names[trace.costs[i].tracer], cost.events[i],
          cost.events[i] * trace.costs[i].total_ns());
  }
  if (cost.faults_ns > 0) add("page faults on workers", 0, cost.faults_ns);
}

void replay_part(const Trace& traced, const std::vector<bool>& light, ReplayedSteps& totals) {
  const TraceIndex index{traced};
  const Trace traced_spans = light_part(traced, light);
  add_cells(index, TraceIndex{traced_spans}, totals.traced);

  const Graph graph = replay::graph_of(index);
  const replay::CostEdits cost = replay::without_tracers(graph);
  const Schedule schedule = replay::replay(graph, cost.edits);
  add_removed(traced, cost, totals);
  for (const replay::Node& node : graph.nodes) {
    const Ns saved_ns = std::min(cost.edits.saved_ns[graph.id_of(node)], node.work_ns());
    if (saved_ns > 0) totals.savings.add(node.track, node.ready_ns, node.end_ns, saved_ns);
  }
  add_paths(schedule, totals.path);
  note_stacks_kept(schedule, totals.stacks_kept);

  const Trace replayed = schedule.trace();
  const Trace replayed_spans = light_part(replayed, light);
  const TraceIndex all{replayed};
  const TraceIndex spans{replayed_spans};
  add_cells(all, spans, totals.replayed);
  add_op_times(op_table(all, replayed.steps), totals.ops);
  add_op_times(op_table(spans, replayed.steps), totals.spans);
}

}  // namespace

void add_op_times(const std::vector<Op>& ops, OpTimes& times) {
  for (const Op& op : ops)
    times[{op.name, op.category, op.background}] += static_cast<double>(op.self_ns);
}

ReplayedSteps replay_steps(const Trace& trace, std::span<const Step> steps) {
  ReplayedSteps totals;
  if (trace.samples) totals.stacks_kept.assign(trace.samples->stacks.size(), 1);
  const std::vector<bool> light = light_names(trace);
  const std::size_t at_once = std::max<std::size_t>(steps_holding(100'000, trace, steps), 1);
  for (std::size_t first = 0; first < steps.size(); first += at_once) {
    const std::span part = steps.subspan(first, std::min(at_once, steps.size() - first));
    replay_part(replay::cut_out(trace, part), light, totals);
  }
  return totals;
}

PathTotals path_as_traced(const Trace& trace, std::span<const Step> steps) {
  PathTotals totals;
  if (steps.empty() || steps_holding(300'000, trace, steps) == 0) return totals;
  const std::size_t count =
      std::clamp<std::size_t>(steps_holding(50'000, trace, steps), 1, steps.size());
  const Trace part = replay::cut_out(trace, steps.first(count));
  const Graph graph = replay::graph_of(TraceIndex{part});
  add_paths(replay::replay(graph), totals);
  return totals;
}

}  // namespace stepbench::breakdown
