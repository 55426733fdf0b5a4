#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/harness/run_options.hpp"

namespace stepbench {

struct CompareOptions {
  std::chrono::nanoseconds budget = std::chrono::seconds{2};
  std::optional<std::int64_t> warmup{};  ///< calls of each arm; automatic if empty
  std::vector<std::string> names{};      ///< of the arms; by default A, B, ...
  std::string statistic = "auto";        ///< or median, mean
  bool trace = true;
  Ns (*clock)() = now_ns;
  bool optimized = STEPBENCH_OPTIMIZED;
  /// Further options for every arm. Those that apply are `cold_cache`, `trace_cap_bytes`,
  /// `tracers`, `traced_iters`, `sample`, `collect` and `gpu`.
  RunOptions run{};
};

}  // namespace stepbench
