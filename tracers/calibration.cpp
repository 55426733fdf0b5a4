#include "stepbench/tracers/calibration.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "stepbench/trace/nesting.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench {
namespace {

bool costs_as_op(const Event& event) { return event.category <= Category::collective; }

double middle_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Calls of one program in a row.
struct Burst {
  Step whole{};
  double calls = 0;
  double call_ns = 0;
};

// The slowest tenth may hold a stall of the machine. A median would also miss what a tracer does
// only now and then, such as growing its buffer.
double usual_mean_of(std::vector<double> times) {
  std::ranges::sort(times);
  const auto kept = std::ssize(times) - std::ssize(times) / 10;
  return std::reduce(times.begin(), times.begin() + kept) / static_cast<double>(kept);
}

std::vector<Burst> run_programs(const Calibration& calibration, const Meters& meters,
                                double fault_ns, Ns least_ns) {
  constexpr std::size_t fewest_calls = 10;
  std::vector<Burst> bursts;
  for (const auto& program : calibration.programs) {
    program();  // it may compile, and a tracer sets itself up in the first call that it sees
    std::vector<double> times;
    std::int64_t faults = meters.page_faults();
    Step whole{meters.clock()};
    for (whole.end_ns = whole.start_ns;
         times.size() < fewest_calls || whole.wall_ns() < least_ns;) {
      program();
      const Ns now = meters.clock();
      const std::int64_t earlier = std::exchange(faults, meters.page_faults());
      times.push_back(static_cast<double>(now - std::exchange(whole.end_ns, now)) -
                      static_cast<double>(faults - earlier) * fault_ns);
    }
    bursts.push_back({whole, static_cast<double>(times.size()), usual_mean_of(times)});
  }
  return bursts;
}

// For one call: `ops` times the cost of an op, plus `others` times that of the rest, is `extra_ns`.
struct Equation {
  double ops = 0;
  double others = 0;
  double extra_ns = 0;
};

// Returns the costs of an op and of another event. They are equal unless two programs differ enough
// to tell them apart.
std::pair<double, double> solve(std::span<const Equation> equations) {
  Equation sum;
  for (const Equation& each : equations) {
    sum = {sum.ops + each.ops, sum.others + each.others, sum.extra_ns + each.extra_ns};
  }
  if (sum.ops + sum.others == 0) return {0, 0};
  const Equation& a = equations.front();
  const Equation& b = equations.back();
  const double determinant = a.ops * b.others - a.others * b.ops;
  if (std::abs(determinant) > 0.15 * (a.ops + a.others) * (b.ops + b.others)) {
    const double op = (a.extra_ns * b.others - a.others * b.extra_ns) / determinant;
    const double other = (a.ops * b.extra_ns - a.extra_ns * b.ops) / determinant;
    if (op >= 0 && other >= 0) return {op, other};
  }
  const double shared = std::max(sum.extra_ns, 0.0) / (sum.ops + sum.others);
  return {shared, shared};
}

// The shortest kind of event does next to nothing, so its own time is the tracer's.
double shortest_event_ns(const Trace& trace, bool ops) {
  constexpr std::size_t fewest_events = 20;
  const TraceIndex index{trace};
  std::vector<double> self_ns(trace.events.size());
  for (TrackId id = 0; id < trace.tracks.size(); ++id) {
    for_each_innermost(
        trace, index.events_on(id), [](const Event&) { return true; },
        [&](Ns start, Ns end, const Event& event) {
          self_ns[&event - trace.events.data()] += static_cast<double>(end - start);
        });
  }
  std::map<NameId, std::vector<double>> by_name;
  for (std::size_t i = 0; i < self_ns.size(); ++i) {
    if (costs_as_op(trace.events[i]) == ops) by_name[trace.events[i].name].push_back(self_ns[i]);
  }
  double shortest = std::numeric_limits<double>::infinity();
  for (const auto& [name, times] : by_name) {
    if (times.size() >= fewest_events) shortest = std::min(shortest, middle_of(times));
  }
  return shortest;
}

EventCost split_cost(double cost_ns, double shortest_ns) {
  const Ns inside =
      std::llround(std::isinf(shortest_ns) ? cost_ns / 2 : std::min(shortest_ns, cost_ns));
  return {.inside_ns = inside, .outside_ns = std::llround(cost_ns) - inside};
}

struct Attempt {
  Trace trace;                   // a step for each program, and the events in those
  std::vector<double> calls;     // of each program, in its step
  std::vector<double> extra_ns;  // what the tracer added to one call
  double drift = 0;              // the largest change in the machine's speed that the programs show
};

Attempt attempt_calibration(const Calibration& calibration, const Meters& meters, double fault_ns) {
  // An event costs less while all of a tracer's records still fit in the cache.
  constexpr Ns traced_ns = 30'000'000;
  constexpr Ns untraced_ns = 10'000'000;
  const std::vector<Burst> before = run_programs(calibration, meters, fault_ns, untraced_ns);
  Trace trace;
  trace.add_track({.role = TrackRole::step, .id = gettid()});
  calibration.tracer->start();
  std::vector<Burst> traced;
  try {
    traced = run_programs(calibration, meters, fault_ns, traced_ns);
  } catch (...) {
    calibration.tracer->stop(trace);
    throw;
  }
  for (const Burst& burst : traced) trace.steps.push_back(burst.whole);
  calibration.tracer->stop(trace);
  const std::vector<Burst> after = run_programs(calibration, meters, fault_ns, untraced_ns);

  // The user's input pipeline may be running meanwhile.
  std::erase_if(trace.events, [&](const Event& event) {
    return trace.tracks[event.track].role == TrackRole::background ||
           step_at(trace.steps, event.start_ns) == nullptr;
  });
  Attempt made{std::move(trace), {}, {}};
  for (std::size_t i = 0; i < traced.size(); ++i) {
    const auto [fast_ns, slow_ns] = std::minmax(before[i].call_ns, after[i].call_ns);
    made.calls.push_back(traced[i].calls);
    made.extra_ns.push_back(traced[i].call_ns - fast_ns);
    made.drift = std::max(made.drift, slow_ns / std::min(fast_ns, traced[i].call_ns) - 1);
  }
  return made;
}

Attempt steadiest_attempt(const Calibration& calibration, const Meters& meters) {
  constexpr int most_attempts = 3;
  constexpr double steady_within = 0.15;
  const double fault_ns = meters.page_fault_ns();
  Attempt best = attempt_calibration(calibration, meters, fault_ns);
  for (int made = 1; made < most_attempts && best.drift > steady_within; ++made) {
    Attempt next = attempt_calibration(calibration, meters, fault_ns);
    if (next.drift < best.drift) best = std::move(next);
  }
  return best;
}

bool is_of_device(const Event& event) {
  return event.kind != EventKind::span || event.correlation != 0;
}

// By name: whether such a call has queued any of the device's work among `events`.
std::vector<bool> launching_calls(std::span<const Event> events, std::size_t names) {
  std::unordered_set<std::uint32_t> queued;
  for (const Event& event : events) {
    if (event.kind != EventKind::span && event.correlation != 0) queued.insert(event.correlation);
  }
  std::vector<bool> launches(names);
  for (const Event& event : events) {
    if (event.kind == EventKind::span && queued.contains(event.correlation))
      launches[event.name] = true;
  }
  return launches;
}

}  // namespace

TracerCosts calibrate(const Calibration& calibration, const Meters& meters) {
  if (calibration.programs.empty()) return {};
  const Attempt made = steadiest_attempt(calibration, meters);
  const Trace& trace = made.trace;
  std::vector<Equation> equations;
  equations.reserve(made.extra_ns.size());
  for (const double extra_ns : made.extra_ns) equations.push_back({.extra_ns = extra_ns});
  for (const Event& event : trace.events) {
    const auto i = step_at(trace.steps, event.start_ns) - trace.steps.data();
    (costs_as_op(event) ? equations[i].ops : equations[i].others) += 1 / made.calls[i];
  }
  const auto [op_ns, other_ns] = solve(equations);
  return {split_cost(op_ns, shortest_event_ns(trace, true)),
          split_cost(other_ns, shortest_event_ns(trace, false))};
}

EventCost calibrate_launches(const Calibration& calibration, const TracerCosts& on_host,
                             const Meters& meters) {
  if (calibration.programs.empty()) return {};
  const Attempt made = steadiest_attempt(calibration, meters);
  const Trace& trace = made.trace;
  const std::vector<bool> launching = launching_calls(trace.events, trace.names.size());
  double left_ns =
      std::inner_product(made.calls.begin(), made.calls.end(), made.extra_ns.begin(), 0.0);
  double launches = 0;
  for (const Event& event : trace.events) {
    if (trace.tracks[event.track].id != gettid()) continue;
    if (launching[event.name]) ++launches;
    if (!is_of_device(event))
      left_ns -= static_cast<double>((costs_as_op(event) ? on_host.op : on_host.other).total_ns());
  }
  if (launches == 0 || left_ns <= 0) return {};
  return split_cost(left_ns / launches, std::numeric_limits<double>::infinity());
}

void add_costs(Trace& trace, std::size_t first, std::string_view tracer, const TracerCosts& costs) {
  if (first >= trace.events.size()) return trace.costs.push_back({trace.names.intern(tracer)});
  std::array<EventCost, 4> kinds{costs.op, costs.other, costs.launch, EventCost{}};
  const auto events = std::span{trace.events}.subspan(first);
  const std::vector<bool> launching = costs.launch.total_ns() > 0
                                          ? launching_calls(events, trace.names.size())
                                          : std::vector<bool>(trace.names.size());
  std::vector<bool> seen(trace.names.size());
  for (const Event& event : events) {
    if (seen[event.name]) continue;
    seen[event.name] = true;
    const int on_host = costs_as_op(event) ? 0 : 1;
    kinds[launching[event.name] ? 2
          : is_of_device(event) ? 3
                                : on_host]
        .names.push_back(event.name);
  }
  const bool calibrated = costs.op.total_ns() + costs.other.total_ns() > 0;
  for (EventCost& kind : kinds) {
    if (kind.names.empty()) continue;
    const bool apart = calibrated && &kind >= &kinds[2];
    kind.tracer = trace.names.intern(std::string{tracer} + (apart ? " on the device" : ""));
    trace.costs.push_back(std::move(kind));
  }
}

namespace {

// A profiler's records change where malloc puts the step's buffers. If they come to lie at the top
// of a heap, they are given back after each step, and a pool's threads fault them in again.
void add_worker_fault_cost(Trace& trace, const Meters& meters) {
  std::map<Phase, std::vector<double>> faults;
  for (const Step& step : trace.steps) {
    if (step.os) faults[step.phase].push_back(static_cast<double>(step.os->other_threads_faults));
  }
  if (faults[Phase::measured].empty() || faults[Phase::traced].empty()) return;
  const auto mean = [](const std::vector<double>& all) {
    return std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
  };
  const double extra = mean(faults[Phase::traced]) - mean(faults[Phase::measured]);
  constexpr double fewest = 50;  // a few come from the profiler's own records, which are calibrated
  if (extra >= fewest)
    trace.counters.push_back({trace.steps.back().end_ns, trace.names.intern(worker_faults_counter),
                              extra * meters.page_fault_ns()});
}

}  // namespace

void add_fault_costs(Trace& trace, const Meters& meters) {
  add_worker_fault_cost(trace, meters);
  constexpr double most_for_an_event = 0.25;  // a record of a kilobyte
  std::vector<bool> calibrated(trace.names.size());
  for (const EventCost& cost : trace.costs) {
    for (const NameId name : cost.names) calibrated[name] = cost.total_ns() > 0;
  }
  const auto events = std::ranges::count_if(trace.events, [&](const Event& event) {
    const Step* step = calibrated[event.name] ? step_at(trace.steps, event.start_ns) : nullptr;
    return step != nullptr && step->phase == Phase::traced;
  });
  std::map<Phase, double> faults;
  std::map<Phase, double> steps;
  for (const Step& step : trace.steps) {
    faults[step.phase] += step.os ? static_cast<double>(step.os->minor_faults) : 0;
    ++steps[step.phase];
  }
  const double usual = faults[Phase::measured] / std::max(steps[Phase::measured], 1.0);
  const double extra = faults[Phase::traced] - usual * steps[Phase::traced];
  if (events == 0 || extra <= 0) return;
  const Ns each_ns = std::llround(meters.page_fault_ns() *
                                  std::min(extra / static_cast<double>(events), most_for_an_event));
  // Ops touch most of the new pages: they record their allocations, and their tensors move up the
  // heap.
  for (EventCost& cost : trace.costs) cost.inside_ns += cost.total_ns() > 0 ? each_ns : 0;
}

}  // namespace stepbench
