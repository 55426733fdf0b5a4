#include "stepbench/harness/timing/traced_pass.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/interrupt.hpp"
#include "stepbench/tracers/os/thread_counters.hpp"

namespace stepbench {
namespace {

// A framework's profiler has no cap of its own, and its records can fragment the heap so that every
// step takes fresh memory for its tensors.
class MemoryLimit {
 public:
  static constexpr std::int64_t mebibytes = 512;

  bool passed(Ns now) {
    constexpr Ns between_reads = 50'000'000;  // a read disturbs the next step
    if (now < next_read_) return false;
    next_read_ = now + between_reads;
    return resident_bytes() - bytes_at_start_ > mebibytes * 1024 * 1024;
  }

 private:
  std::int64_t bytes_at_start_ = resident_bytes();
  Ns next_read_ = 0;
};

}  // namespace

Trace run_traced_pass(StepTimer& timer, Workload& workload, const RunOptions& options,
                      std::span<const std::shared_ptr<Tracer>> tracers, Result& result) {
  constexpr std::int64_t most_automatic = 100;
  const auto& window = options.trace_steps;
  std::int64_t enough = std::min(std::ssize(result.samples_ns), most_automatic);
  const double sample_ns =
      stats::median(result.samples_ns) * static_cast<double>(result.calls_per_sample);
  for (const auto& tracer : tracers) {
    const double steps = static_cast<double>(tracer->wanted_ns()) / std::max(sample_ns, 1.0);
    enough = std::max(enough, static_cast<std::int64_t>(std::min(steps, 10'000.0)));
  }
  const std::int64_t wanted =
      options.traced_iters.value_or(window ? window->last - window->first + 1 : enough);
  if (timer.used_more_than(0.5)) timer.take_trace();  // the ledger will come from this pass

  std::vector<double> samples;
  std::size_t started = 0;
  try {
    for (; started < tracers.size(); ++started) tracers[started]->start();
    // A tracer sets itself up during the first step that it sees.
    timer.time(workload, Phase::warmup, result.warmup.calls, true);
    const Ns give_up = timer.now() + options.max_time.count();
    MemoryLimit memory;
    while (std::ssize(samples) < wanted && !interrupted()) {
      samples.push_back(
          timer.time(workload, Phase::traced, std::ssize(samples), true, result.calls_per_sample));
      timer.progress({"tracing", std::ssize(samples), wanted});
      if (options.traced_iters) continue;
      if (timer.now() >= give_up || timer.used_more_than(0.9)) break;
      if (std::ssize(samples) < wanted && memory.passed(timer.now())) {
        result.notes.push_back(
            fmt::format("Memory grew by over {} MiB, which cut the traced pass short.",
                        MemoryLimit::mebibytes));
        break;
      }
    }
    if (interrupted()) mark_incomplete(result, nullptr);
  } catch (const OutOfData&) {
    result.notes.emplace_back("The data ran out, which cut the traced pass short.");
  } catch (...) {
    mark_incomplete(result, std::current_exception());
  }

  Trace trace = timer.take_trace();
  bool sound = true;
  while (started > 0) {
    try {
      tracers[--started]->stop(trace);
    } catch (...) {
      mark_incomplete(result, std::current_exception());
      sound = false;
    }
  }
  if (!sound)
    std::erase_if(trace.steps, [](const Step& step) { return step.phase == Phase::traced; });
  // Not even one step may have fitted in the trace cap. The ledger is then of the measured steps.
  if (std::ranges::count(trace.steps, Phase::traced, &Step::phase) > 0) {
    result.traced_pass = {std::ssize(samples), stats::median(samples)};
    result.tracing_overhead = result.traced_pass->median_ns / stats::median(result.samples_ns) - 1;
  }
  return trace;
}

}  // namespace stepbench
