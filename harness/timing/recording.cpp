#include "stepbench/harness/timing/recording.hpp"

#include <sched.h>

#include <algorithm>
#include <filesystem>

#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// OpenMP may bind the steps' thread to one CPU, and its workers to the others.
bool threads_share_one_cpu() {
  cpu_set_t all;
  CPU_ZERO(&all);
  std::error_code error;
  for (std::filesystem::directory_iterator task{"/proc/self/task", error}, end;
       !error && task != end && CPU_COUNT(&all) <= 1; task.increment(error)) {
    const auto thread = static_cast<pid_t>(to_number(task->path().filename().string()).value_or(0));
    if (cpu_set_t own; sched_getaffinity(thread, sizeof own, &own) == 0) CPU_OR(&all, &all, &own);
  }
  return CPU_COUNT(&all) == 1;
}

}  // namespace

// A span takes about 160 bytes: its record, its event and a few segments. A step takes about 768,
// since the log, the trace and the result each hold it.
TraceBudget::TraceBudget(std::int64_t cap_bytes, std::size_t most_steps)
    : steps{std::min(static_cast<std::size_t>(cap_bytes / 3 / 768), most_steps)},
      spans{(static_cast<std::size_t>(cap_bytes) - steps * 768) / 160} {}

void forget_switches(Trace& trace) {
  std::erase_if(trace.events, [](const Event& event) { return event.kind == EventKind::off_cpu; });
  trace.observed[Category::wait] = trace.observed[Category::preempted] = false;
}

void assemble_trace(SpanRecorder& spans, std::span<StepLog* const> logs, Trace& trace) {
  bool switches_known = true;
  for (StepLog* const& log : logs) {
    const auto number = &log - logs.data();
    switches_known &=
        log->move_to(trace, logs.size() == 1 ? "main" : "worker " + std::to_string(number));
  }
  trace.observed[Category::wait] = trace.observed[Category::preempted] = true;
  if (!switches_known) forget_switches(trace);  // of every thread alike

  trace.one_cpu = threads_share_one_cpu();
  const std::size_t switches = trace.events.size();
  if (const std::optional<Ns> holes_from = spans.collect(trace)) {
    std::erase_if(trace.steps, [&](const Step& step) { return step.end_ns > *holes_from; });
  }
  // If the code marks no spans at all, its input and ops are unknown, not zero.
  const bool marked = trace.observed[Category::host_ops] || trace.events.size() > switches;
  trace.observed[Category::input] = trace.observed[Category::host_ops] = marked;
  if (logs.size() > 1) std::ranges::sort(trace.steps, {}, &Step::start_ns);
}

Trace thinned(Trace trace) {
  if (trace.steps.empty()) return {};
  const Ns from_ns = trace.steps[trace.steps.size() * 9 / 10].start_ns;
  const Ns until_ns = trace.steps.back().end_ns;
  const auto keep = [&](auto& items, auto time) {
    std::erase_if(items,
                  [&](const auto& item) { return item.*time < from_ns || item.*time > until_ns; });
    items.shrink_to_fit();
  };
  keep(trace.steps, &Step::start_ns);
  keep(trace.events, &Event::start_ns);
  keep(trace.counters, &CounterSample::time_ns);
  keep(trace.links, &Link::from_ns);
  trace.quality.erase("dropped_spans");  // the ledger will come from the traced pass
  return trace;
}

}  // namespace stepbench
