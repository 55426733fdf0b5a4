#include "stepbench/ledger/prediction/build.hpp"

#include <algorithm>
#include <map>

#include "stepbench/ledger/prediction/call_waits.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::prediction {
namespace {

// "[[256,784]]" has 200,704.
double elements_in(std::string_view shapes) {
  const std::size_t first = shapes.find_first_not_of("[ ");
  if (first == std::string_view::npos) return 0;
  double elements = 1;
  for (const std::string& size : split(shapes.substr(first, shapes.find(']') - first), ','))
    elements *= to_number(size).value_or(1);
  return elements;
}

void note_gradients(const Trace& window, const HostTasks& host, Program& program) {
  for (const Event& event : window.events) {
    if (window.names[event.name] != "torch::autograd::AccumulateGrad" || !host.has(event.track))
      continue;
    const OpDetail* detail = window.detail_of(event);
    program.gradients.emplace_back(
        program.tasks[host.task_until(event.track, event.start_ns + 1)].kind,
        detail == nullptr ? 0 : elements_in(window.names[detail->shapes]));
  }
}

// Each entry has the arrivals of all ranks at one collective. Ranks run their collectives in the
// same order, so the nth of a name in a step is the same on each.
std::vector<std::vector<TaskId>> shared_collectives(const Program& program) {
  std::map<std::pair<std::uint32_t, NameId>, std::vector<std::vector<TaskId>>> by_name;
  for (std::size_t rank = 0; rank < program.ranks.size(); ++rank) {
    for (const Collective& each : program.ranks[rank].collectives) {
      auto& arrivals = by_name[{program.tasks[each.arrival].step, each.name}];
      arrivals.resize(program.ranks.size());
      arrivals[rank].push_back(each.arrival);
    }
  }
  std::vector<std::vector<TaskId>> shared;
  for (const auto& [key, arrivals] : by_name) {
    const std::size_t count = arrivals.front().size();
    if (std::ranges::any_of(arrivals, [&](const auto& own) { return own.size() != count; }))
      continue;
    for (std::size_t i = 0; i < count; ++i) {
      std::vector<TaskId>& one = shared.emplace_back();
      for (const std::vector<TaskId>& own : arrivals) one.push_back(own[i]);
    }
  }
  return shared;
}

// By rank: how far its clock is ahead of the first rank's. A collective ends at nearly the same
// instant on all ranks.
std::vector<Ns> clock_offsets(const Program& program,
                              const std::vector<std::vector<TaskId>>& shared) {
  std::vector<Ns> offsets;
  for (std::size_t rank = 0; rank < program.ranks.size(); ++rank) {
    std::vector<Ns> differences;
    differences.reserve(shared.size());
    for (const std::vector<TaskId>& arrivals : shared)
      differences.push_back(program.tasks[arrivals[rank] + 1].end_ns -
                            program.tasks[arrivals[0] + 1].end_ns);
    const auto middle = differences.begin() + std::ssize(differences) / 2;
    std::ranges::nth_element(differences, middle);
    offsets.push_back(*middle);
  }
  return offsets;
}

// The transfer starts when the last rank arrives. One rank waits for all arrivals, and the others
// for that rank, which keeps the number of waits linear.
void join_collective(std::span<const TaskId> arrivals, std::span<const Ns> offsets,
                     Program& program) {
  Ns last_ns = std::numeric_limits<Ns>::min();
  for (std::size_t rank = 0; rank < arrivals.size(); ++rank)
    last_ns = std::max(last_ns, program.tasks[arrivals[rank]].start_ns - offsets[rank]);
  TaskId hub = none;
  for (std::size_t rank = 0; rank < arrivals.size(); ++rank) {
    const TaskId id = arrivals[rank] + 1;
    Task& transfer = program.tasks[id];
    const auto work_ns = static_cast<double>(transfer.end_ns - offsets[rank] - last_ns);
    // The sender of a broadcast can be done before the others arrive.
    if (work_ns < -0.1 * transfer.work_ns) continue;
    transfer.work_ns = std::max(work_ns, 0.0);
    if (hub != none) {
      program.waits.push_back({.to = id, .from = hub, .done = 0, .kind = for_rank});
      continue;
    }
    hub = id;
    for (const TaskId arrival : arrivals)
      program.waits.push_back({.to = id, .from = arrival, .kind = for_rank});
  }
}

}  // namespace

void add_rank(const Trace& window, const Result& result, Program& program) {
  Rank& rank = program.ranks.emplace_back(Rank{.start_ns = window.steps.front().start_ns});
  for (const Step& step : window.steps) rank.steps_ns += step.wall_ns();
  program.steps = std::max(program.steps, static_cast<std::uint32_t>(window.steps.size()));
  program.calls = static_cast<double>(
      std::max<std::int64_t>(std::ranges::count(window.steps, false, &Step::resumed), 1) *
      result.calls_per_sample);

  const bool own = !result.source || result.source->format == "stepbench";
  const TraceIndex index{window};
  const replay::Graph graph = replay::graph_of(index);
  attribution::Places places{index, window.steps, own || result.source->format == "record"};
  KindFinder kinds{places, graph, program};
  HostTasks host{places, graph, kinds, program};
  host.add_thread_waits();
  const std::vector<Stream> streams = add_streams(index, host, kinds, program);
  add_call_waits(index, graph, streams, pacing_of(result) == "step", host, program);
  note_gradients(window, host, program);
  std::ranges::stable_sort(rank.collectives, {}, [&](const Collective& each) {
    return program.tasks[each.arrival].start_ns;
  });
}

bool join_ranks(Program& program) {
  const std::vector<std::vector<TaskId>> shared = shared_collectives(program);
  if (shared.empty()) return false;
  const std::vector<Ns> offsets = clock_offsets(program, shared);
  for (std::size_t i = 0; i < offsets.size(); ++i)
    program.ranks[i].offset_ns = program.ranks[i].start_ns - offsets[i] - program.ranks[0].start_ns;
  for (const std::vector<TaskId>& arrivals : shared) join_collective(arrivals, offsets, program);
  return true;
}

}  // namespace stepbench::prediction
