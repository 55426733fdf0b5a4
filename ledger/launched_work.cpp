#include "stepbench/ledger/launched_work.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <tuple>
#include <vector>

#include "stepbench/ledger/segments.hpp"

namespace stepbench {
namespace {

struct Launched {
  EventIndex work;
  std::uint32_t call;  // a position in the index's calls
  std::uint32_t step;
};

// In order of the work's start. Where steps run side by side, a launch belongs to the one on its
// thread, if there is one.
std::vector<Launched> launched_in(const TraceIndex& index, std::span<const Step> steps) {
  const Trace& trace = index.trace();
  std::map<TrackId, std::vector<std::uint32_t>> steps_on;
  for (std::uint32_t i = 0; i < steps.size(); ++i) steps_on[steps[i].track].push_back(i);
  const auto step_of = [&](const Event& launch) -> const Step* {
    const auto own = steps_on.find(launch.track);
    if (steps_on.size() == 1 || own == steps_on.end()) return step_at(steps, launch.start_ns);
    const auto next = std::ranges::upper_bound(own->second, launch.start_ns, {},
                                               [&](std::uint32_t i) { return steps[i].start_ns; });
    if (next == own->second.begin() || steps[next[-1]].end_ns <= launch.start_ns) return nullptr;
    return &steps[next[-1]];
  };
  std::vector<Launched> all;
  for (EventIndex i = 0; i < trace.events.size(); ++i) {
    const TraceIndex::Call* call = index.launch_of(trace.events[i]);
    const Step* step = call == nullptr ? nullptr : step_of(trace.events[call->event]);
    if (step == nullptr) continue;
    all.push_back({i, static_cast<std::uint32_t>(call - index.calls().data()),
                   static_cast<std::uint32_t>(step - steps.data())});
  }
  std::ranges::sort(all, {},
                    [&](const Launched& each) { return trace.events[each.work].start_ns; });
  return all;
}

std::vector<GraphLaunch> graph_launches(const TraceIndex& index, std::span<const Launched> all) {
  constexpr std::size_t most_kernels = 50;
  const Trace& trace = index.trace();
  std::map<NameId, bool> launches_graph;
  std::map<std::uint32_t, std::vector<EventIndex>> by_call;
  for (const Launched& each : all) {
    const NameId name = trace.events[index.calls()[each.call].event].name;
    const auto [known, fresh] = launches_graph.try_emplace(name);
    if (fresh) known->second = trace.names[name].find("GraphLaunch") != std::string::npos;
    if (known->second) by_call[each.call].push_back(each.work);
  }

  struct Sums {
    std::int64_t count = 0;
    std::map<NameId, GraphKernel> kernels;
  };
  std::map<std::tuple<std::string, std::string, std::int64_t>, Sums> graphs;
  for (const auto& [position, nodes] : by_call) {
    const TraceIndex::Call& call = index.calls()[position];
    Sums& sums =
        graphs[{trace.names[trace.events[call.event].name],
                call.op == TraceIndex::no_event ? "" : trace.names[trace.events[call.op].name],
                std::ssize(nodes)}];
    ++sums.count;
    for (const EventIndex node : nodes) {
      GraphKernel& kernel = sums.kernels[trace.events[node].name];
      ++kernel.count;
      kernel.device_ns += trace.events[node].end_ns - trace.events[node].start_ns;
    }
  }

  std::vector<GraphLaunch> list;
  for (const auto& [key, sums] : graphs) {
    const auto& [call, op, nodes] = key;
    GraphLaunch& graph = list.emplace_back(GraphLaunch{call, op, nodes, sums.count});
    for (const auto& [name, kernel] : sums.kernels) {
      graph.kernels.push_back({trace.names[name], kernel.count, kernel.device_ns});
      graph.device_ns += kernel.device_ns;
    }
    std::ranges::stable_sort(graph.kernels, std::greater{}, &GraphKernel::device_ns);
    graph.kernels.resize(std::min(graph.kernels.size(), most_kernels));
  }
  std::ranges::stable_sort(list, std::greater{}, &GraphLaunch::device_ns);
  return list;
}

Ns time_outside_steps(const Trace& trace, std::span<const Launched> all,
                      std::span<const Step> steps) {
  Segments stepping;
  for (const Step& step : steps) append(stepping, {step.start_ns, step.end_ns});
  Ns outside_ns = 0;
  Ns reached_ns = std::numeric_limits<Ns>::min();
  for (const Launched& each : all) {
    const Event& work = trace.events[each.work];
    const Ns from_ns = std::max(work.start_ns, reached_ns);
    if (work.end_ns <= from_ns) continue;
    reached_ns = work.end_ns;
    outside_ns += work.end_ns - from_ns - time_within(stepping, from_ns, work.end_ns);
  }
  return outside_ns;
}

}  // namespace

void add_launched_work(const TraceIndex& index, std::span<const Step> steps, Result& result) {
  const std::vector<Launched> all = launched_in(index, steps);
  if (all.empty()) return;
  LaunchedWork total{.count = std::ssize(all),
                     .outside_ns = time_outside_steps(index.trace(), all, steps)};
  for (StepLedger& step : result.steps) step.device_launched_ns = 0;
  std::vector<Ns> reached_ns(steps.size(), std::numeric_limits<Ns>::min());
  for (const Launched& each : all) {
    const Event& work = index.trace().events[each.work];
    const Ns from_ns = std::max(work.start_ns, reached_ns[each.step]);
    if (work.end_ns <= from_ns) continue;
    reached_ns[each.step] = work.end_ns;
    *result.steps[each.step].device_launched_ns += work.end_ns - from_ns;
    total.busy_ns += work.end_ns - from_ns;
    total.late_ns += std::max<Ns>(work.end_ns - std::max(from_ns, steps[each.step].end_ns), 0);
  }
  result.device_diagnosis->launched = total;
  result.device_diagnosis->graphs = graph_launches(index, all);
}

}  // namespace stepbench
