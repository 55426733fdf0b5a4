#include "stepbench/ledger/prediction/host_tasks.hpp"

#include <algorithm>

#include <numeric>
#include <utility>
#include "stepbench/ledger/prediction/rules.hpp"
#include "stepbench/ledger/replay/tracer_cost.hpp"

namespace stepbench::prediction {

using replay::Node;

bool communicates(const Trace& trace, const Event& event) {
  return event.category == Category::collective &&
         (event.kind != EventKind::span ||
          !any_match(rules::collective_calls, trace.names[event.name]));
}

HostTasks::HostTasks(const attribution::Places& places, const replay::Graph& graph,
                     KindFinder& kinds, Program& program)
    : places_{places},
      graph_{graph},
      trace_{places.trace()},
      program_{program},
      lanes_(trace_.tracks.size(), none) {
  const std::vector<Ns> tracer_ns = replay::without_tracers(graph).edits.saved_ns;
  const TrackId stepping = trace_.steps.front().track;
  program.ranks.back().step_lane = static_cast<std::uint32_t>(program.lanes.size());
  add_lane(stepping, kinds, tracer_ns);
  for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
    if (id == stepping || trace_.tracks[id].role != TrackRole::worker || graph.nodes_on(id).empty())
      continue;
    workers_.push_back(id);
    add_lane(id, kinds, tracer_ns);
  }
  credit_helpers();
}

std::uint32_t HostTasks::step_of(Ns time) const {
  const auto next = std::ranges::upper_bound(trace_.steps, time, {}, &Step::start_ns);
  return static_cast<std::uint32_t>(std::max<std::ptrdiff_t>(next - trace_.steps.begin() - 1, 0));
}

void HostTasks::add_lane(TrackId track, KindFinder& kinds, const std::vector<Ns>& tracer_ns) {
  std::vector<Task>& tasks = program_.tasks;
  const bool stepping = track == trace_.steps.front().track;
  const auto first = static_cast<TaskId>(tasks.size());
  const Ns origin_ns = graph_.start_ns;
  const KindId idle = kinds.of_host({}, {origin_ns, attribution::no_event}, origin_ns);
  tasks.push_back({.start_ns = origin_ns, .end_ns = origin_ns, .kind = idle});

  Ns collective_end_ns = origin_ns;
  for (const Node& node : graph_.nodes_on(track)) {
    const Event* event = node.event == attribution::no_event ? nullptr : &trace_.events[node.event];
    const bool joins = event != nullptr && node.start_ns >= collective_end_ns &&
                       event->start_ns > origin_ns && communicates(trace_, *event);
    // A collective is one task, since how much of it is waiting shows only beside the other ranks.
    const Ns end_ns = joins ? (collective_end_ns = event->end_ns) : node.end_ns;
    if (!joins && node.start_ns < collective_end_ns) continue;
    const double cost_share = static_cast<double>(tracer_ns[graph_.id_of(node)]) /
                              static_cast<double>(std::max<Ns>(node.work_ns(), 1));
    const auto add = [&](Ns start, Ns end, const attribution::Timeline::Stretch& stretch) {
      Task task{.start_ns = start,
                .end_ns = end,
                .kind = kinds.of_host(node, stretch, start),
                .step = step_of(start)};
      if (!stepping || in_step(start)) task.work_ns = static_cast<double>(end - start);
      if (task.work_ns > 0 && end > node.ready_ns && !joins)
        task.tracer_ns = static_cast<float>(
            cost_share * static_cast<double>(end - std::max(start, node.ready_ns)));
      tasks.push_back(task);
    };
    const attribution::Timeline& timeline = places_.timeline(track);
    if (!joins) {
      timeline.for_each(node.start_ns, end_ns, add);
      continue;
    }
    program_.ranks.back().collectives.push_back(
        {program_.names.intern(trace_.names[event->name]), static_cast<TaskId>(tasks.size())});
    add(node.start_ns, node.start_ns, timeline.at(node.start_ns));
    add(node.start_ns, end_ns, timeline.at(node.start_ns));
  }
  lanes_[track] = static_cast<std::uint32_t>(program_.lanes.size());
  program_.lanes.push_back({first, static_cast<TaskId>(tasks.size()),
                            static_cast<std::uint32_t>(program_.ranks.size() - 1),
                            stepping ? TrackRole::step : TrackRole::worker});
}

TaskId HostTasks::task_until(TrackId track, Ns time) const {
  const Lane& lane = program_.lanes[lanes_[track]];
  const auto own = std::span{program_.tasks}.subspan(lane.first, lane.end - lane.first - 1);
  return lane.first +
         static_cast<TaskId>(std::ranges::lower_bound(own, time, {}, &Task::end_ns) - own.begin());
}

Wait HostTasks::reaching(TrackId track, Ns time, WaitKind kind) const {
  const TaskId id = task_until(track, time);
  const Task& task = program_.tasks[id];
  const auto left_ns = static_cast<double>(task.end_ns - time);
  if (left_ns <= 0 || !in_step(task.start_ns)) return {.from = id, .kind = kind};
  if (left_ns <= task.work_ns)
    return {.from = id, .done = static_cast<float>(1 - left_ns / task.work_ns), .kind = kind};
  // The task was still waiting then, so count from its start.
  return {.from = id - (id > program_.lanes[lanes_[track]].first ? 1 : 0),
          .delay_ns = static_cast<float>(time - task.start_ns),
          .kind = kind};
}

TaskId HostTasks::hold(TrackId track, Ns start_ns, Ns released_ns) {
  const TaskId last = task_until(track, std::max(released_ns, start_ns + 1));
  for (TaskId id = task_until(track, start_ns + 1); id <= last; ++id) {
    Task& task = program_.tasks[id];
    task.work_ns = std::clamp(static_cast<double>(task.end_ns - released_ns), 0.0, task.work_ns);
    task.tracer_ns = std::min(task.tracer_ns, static_cast<float>(task.work_ns));
  }
  return last;
}

// Makes `waiting` wait for each worker's last op that lies between the two times.
void HostTasks::wait_for_workers(Ns after_ns, Ns until_ns, TaskId waiting) {
  for (const TrackId worker : workers_) {
    const Lane& lane = program_.lanes[lanes_[worker]];
    for (TaskId id = task_until(worker, until_ns); id > lane.first; --id) {
      const Task& task = program_.tasks[id];
      if (task.end_ns <= after_ns) break;
      if (task.end_ns > until_ns || program_.kind_of(id).row >= Category::launch) continue;
      program_.waits.push_back({.to = waiting, .from = id});
      break;
    }
  }
}

// A thread of an executor's pool has no event for its part in another thread's op.
void HostTasks::credit_helpers() {
  constexpr Ns longest_bookkeeping_ns = 30'000;
  for (const TrackId helper : workers_) {
    const Lane& lane = program_.lanes[lanes_[helper]];
    for (Task& task : std::span{program_.tasks}.subspan(lane.first, lane.end - lane.first)) {
      if (program_.kinds[task.kind].row != Category::framework ||
          task.end_ns - task.start_ns < longest_bookkeeping_ns)
        continue;
      for (const TrackId other : workers_) {
        const Task& op =
            program_.tasks[task_until(other, std::midpoint(task.start_ns, task.end_ns))];
        if (op.start_ns < task.end_ns && op.end_ns >= task.end_ns &&
            program_.kinds[op.kind].row == Category::host_ops)
          task.kind = op.kind;
      }
    }
  }
}

void HostTasks::add_thread_waits() {
  const TrackId stepping = trace_.steps.front().track;
  struct Found {
    TaskId to;
    TrackId track;
    Ns time_ns;
  };
  std::vector<Found> found;
  for (const Node& node : graph_.nodes) {
    if (!has(node.track) || (node.track == stepping && !in_step(node.start_ns))) continue;
    const bool in_collective =
        node.event != attribution::no_event && communicates(trace_, trace_.events[node.event]);
    if (in_collective) continue;
    bool waited = false;
    for (const replay::Edge& edge : graph_.edges_into(graph_.id_of(node))) {
      const TrackId from = graph_.nodes[edge.from].track;
      if (!has(from)) continue;
      found.push_back({hold(node.track, node.start_ns, edge.from_ns), from, edge.from_ns});
      // The trace shows only which worker ended last. The step needed the others' work too.
      if (node.track == stepping && !std::exchange(waited, true))
        wait_for_workers(node.start_ns, node.ready_ns, found.back().to);
      program_.guessed_waits |= edge.kind == replay::EdgeKind::inferred;
    }
    // A worker that waits for nothing visible would keep its own rhythm whatever the step does.
    if (node.track != stepping && node.ready_ns == node.start_ns &&
        graph_.category_of(node) == Category::wait && trace_.events[node.event].correlation == 0) {
      const Node* own = graph_.node_until(stepping, node.end_ns);
      if (own != nullptr && own->ready_ns <= node.end_ns)
        found.push_back({hold(node.track, node.start_ns, node.end_ns), stepping, node.end_ns});
    }
  }
  // Work that was hidden shows no wait at all. The step is taken to need it by its own end.
  for (const Step& step : trace_.steps) {
    const TaskId last = task_until(stepping, step.end_ns);
    wait_for_workers(step.start_ns,
                     program_.tasks[last].end_ns - static_cast<Ns>(program_.tasks[last].work_ns),
                     last);
  }
  // Only now is it known how much of each task is work.
  for (const Found& each : found) {
    program_.waits.push_back(reaching(each.track, each.time_ns, for_thread));
    program_.waits.back().to = each.to;
  }
}

}  // namespace stepbench::prediction
