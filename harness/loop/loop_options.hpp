#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

struct LoopOptions {
  std::string name = "loop";
  /// The steps to trace, counted from the loop's first.
  StepWindow window{30, 49};
  std::int64_t trace_cap_bytes = default_trace_cap_bytes;
  /// Gives the heavy tracers, just before the window opens.
  std::function<std::vector<std::shared_ptr<Tracer>>()> tracers{};
  /// Adds to the result before its findings are drawn.
  std::function<void(Result&)> explain{};
  /// Analyses of each op in the window.
  Analyses collect{};
  /// As in a run. The profiler waits for the GPU only in the steps that it times.
  GpuOptions gpu{};
};

}  // namespace stepbench
