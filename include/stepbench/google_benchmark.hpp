#pragma once

// Puts workloads into a Google Benchmark suite. It is all in this header, so that stepbench itself
// does not depend on that library: link benchmark::benchmark as you do already.

#include <benchmark/benchmark.h>

#include "stepbench/harness/loop/manual_timer.hpp"
#include "stepbench/harness/registry.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/workloads/builtin.hpp"

namespace stepbench {

/// Registers a benchmark on manual time, with each ledger row as a counter ("input_ns", per step).
/// The workload is made, set up and called five times when the benchmark first runs, so one that a
/// filter leaves out costs nothing. An exception is reported as that benchmark's error.
inline auto* register_benchmark(const std::string& name,
                                std::function<std::unique_ptr<Workload>()> make) {
  const auto kept = std::make_shared<std::unique_ptr<Workload>>();
  const auto body = [kept, make = std::move(make)](benchmark::State& state) {
    try {
      if (!*kept) {
        std::unique_ptr<Workload> fresh = make();
        fresh->set_up();
        for (int call = 0; call < 5; ++call) {
          fresh->step();
          fresh->wait();
        }
        *kept = std::move(fresh);
      }
      ManualTimer timer{**kept};
      for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(timer.step_ns() / 1e9);
      for (const auto& [row, ns] : timer.ledger_ns()) state.counters[row + "_ns"] = ns;
      state.counters["between_steps_ns"] = timer.between_steps_ns();
    } catch (...) {
      state.SkipWithError(message_of(std::current_exception()).c_str());
    }
  };
  return benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime();
}

/// A built-in or registered workload, named as in "mnist_mlp/batch:32".
inline auto* register_benchmark(const std::string& workload, const Assignments& parameters = {}) {
  std::string name = workload;
  for (const auto& [key, value] : parameters)
    name.append("/").append(key).append(":").append(value);
  return register_benchmark(name, [=] {
    register_builtin_workloads();
    const WorkloadSpec spec = find_workload(workload);
    return spec.make(Parameters{spec.parameters, parameters});
  });
}

/// A callable; see CallableWorkload.
template <std::invocable Callable>
  requires(!std::convertible_to<std::invoke_result_t<Callable>, std::unique_ptr<Workload>>)
auto* register_benchmark(const std::string& name, Callable step) {
  return register_benchmark(name,
                            [step] { return std::make_unique<CallableWorkload<Callable>>(step); });
}

}  // namespace stepbench

#define STEPBENCH_JOIN_AGAIN(a, b) a##b
#define STEPBENCH_JOIN(a, b) STEPBENCH_JOIN_AGAIN(a, b)

/// `register_benchmark` at namespace scope. Options may follow, as after BENCHMARK():
/// ->Repetitions(5).
// NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration
#define STEPBENCH_BENCHMARK(...)                                                 \
  [[maybe_unused]] static auto* STEPBENCH_JOIN(stepbench_benchmark_, __LINE__) = \
      ::stepbench::register_benchmark(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
