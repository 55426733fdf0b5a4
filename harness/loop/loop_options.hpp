#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stepbench/harness/workload.hpp"
#include "stepbench/result/result.hpp"
#include "stepbench/stats/precision.hpp"

namespace stepbench {

/// Steps 30 to 49, or later ones if the loop is still warming up by then.
inline constexpr StepWindow automatic_window{-1, -1};

struct LoopOptions {
  std::string name = "loop";
  /// The steps to trace, counted from the loop's first.
  StepWindow window = automatic_window;
  std::int64_t trace_cap_bytes = default_trace_cap_bytes;
  /// Gives the heavy tracers, just before the window opens.
  std::function<std::vector<std::shared_ptr<Tracer>>()> tracers{};
  /// Adds to the result before its findings are drawn.
  std::function<void(Result&)> explain{};
  /// Analyses of each op in the window.
  Analyses collect{};
  /// As in a run. At step pace the profiler waits for the GPU only in the steps that it times.
  GpuOptions gpu{};
  /// A warm-up that moves the step time by more than this share is waited out or reported.
  double precision = stats::default_precision;
  /// As in a run, until the window closes. Paused time does not count.
  std::optional<std::chrono::nanoseconds> timeout{};
  Journal* journal = nullptr;  ///< as in a run
  GivenPeaks peaks{};
  Ns (*clock)() = real_clock;  ///< as in a run
  /// As a Workload's. `wait` is called only at loop pace, at the ends of blocks of steps.
  std::function<QueuedWork()> queued_work{};
  std::function<void()> wait{};
};

}  // namespace stepbench
