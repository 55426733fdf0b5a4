#include "stepbench/harness/timing/recording.hpp"

#include <algorithm>

namespace stepbench {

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

  const std::size_t switches = trace.events.size();
  if (const std::optional<Ns> holes_from = spans.collect(trace)) {
    std::erase_if(trace.steps, [&](const Step& step) { return step.end_ns > *holes_from; });
  }
  // If the code marks no spans at all, its input and ops are unknown, not zero.
  const bool marked = trace.observed[Category::host_ops] || trace.events.size() > switches;
  trace.observed[Category::input] = trace.observed[Category::host_ops] = marked;
  if (logs.size() > 1) std::ranges::sort(trace.steps, {}, &Step::start_ns);
}

}  // namespace stepbench
