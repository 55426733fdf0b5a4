#include "stepbench/ledger/breakdown/measured_steps.hpp"

#include <algorithm>
#include <vector>

#include "stepbench/ledger/op_table.hpp"
#include "stepbench/ledger/partition.hpp"
#include "stepbench/stats/series.hpp"
#include "stepbench/trace/samples.hpp"

namespace stepbench::breakdown {
namespace {

std::optional<double> input_share_of(const Trace& trace) {
  double wait_ns = 0;
  double wall_ns = 0;
  for (const CounterSample& sample : trace.counters) {
    if (trace.names[sample.name] != input_wait_counter) continue;
    const Step* step = step_at(trace.steps, sample.time_ns);
    if (step == nullptr || step->phase != Phase::measured) continue;
    wait_ns += sample.value;
    wall_ns += static_cast<double>(step->wall_ns());
  }
  return wall_ns > 0 ? std::optional{std::clamp(wait_ns / wall_ns, 0.0, 1.0)} : std::nullopt;
}

}  // namespace

std::optional<MeasuredSteps> measured_steps(const Trace& trace) {
  Trace light = light_part(trace, light_names(trace));
  std::erase_if(light.steps, [](const Step& step) { return step.phase != Phase::measured; });
  const TraceIndex index{light};
  const Partition partition{index};
  MeasuredSteps seen;
  for (const Step& step : light.steps) {
    seen.wall_ns += static_cast<double>(step.wall_ns());
    for (const Segment& part : partition.of(step))
      seen.spans_ns[part.row] += static_cast<double>(part.length_ns());
  }
  add_op_times(op_table(index, light.steps), seen.ops);
  if (seen.spans_ns[Category::input] == 0) seen.input_share = input_share_of(trace);
  return seen.wall_ns > 0 ? std::optional{std::move(seen)} : std::nullopt;
}

std::optional<ThreadUse> thread_use_in(const Trace& trace, Phase phase,
                                       std::int64_t calls_per_step) {
  OsUsage sum;
  std::vector<double> faults;
  for (const Step& step : trace.steps) {
    if (step.phase != phase || !step.os) continue;
    sum += *step.os;
    if (!step.resumed || faults.empty()) faults.push_back(0);
    faults.back() += static_cast<double>(step.os->minor_faults);
  }
  if (faults.empty()) return std::nullopt;
  const auto calls = static_cast<double>(std::ssize(faults) * calls_per_step);
  return ThreadUse{.blocked_ns = static_cast<double>(sum.blocked_ns) / calls,
                   .preempted_ns = static_cast<double>(sum.preempted_ns) / calls,
                   .system_ns = static_cast<double>(sum.system_ns) / calls,
                   .page_faults = stats::median(faults) / static_cast<double>(calls_per_step)};
}

double share_waiting_for_gil(const Trace& trace, std::span<const Step> steps) {
  constexpr double fewest_samples = 5;
  if (!trace.samples) return 0;
  double all = 0;
  double waiting = 0;
  for (const Samples::Stack& sample : trace.samples->stacks) {
    if (step_at(steps, sample.time_ns) == nullptr) continue;
    ++all;
    if (sample.stack == empty_stack) continue;
    const Frame innermost = trace.stacks.frame(trace.stacks.frames_of(sample.stack).front());
    waiting += innermost.name == gil_wait_frame ? 1 : 0;
  }
  return waiting >= fewest_samples ? waiting / all : 0;
}

}  // namespace stepbench::breakdown
