#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/harness/run_options.hpp"

namespace stepbench {

inline constexpr std::chrono::nanoseconds usual_budget = std::chrono::seconds{2};

struct CompareOptions {
  /// For all the timing. Without one it takes 2 to 3 s, or up to about a minute where the arms need
  /// that to settle, to show their periods, or to fill ten processes.
  std::optional<std::chrono::nanoseconds> budget{};
  std::optional<std::int64_t> warmup{};  ///< calls of each arm; automatic if empty
  std::vector<std::string> names{};      ///< of the arms; by default A, B, ...
  std::string statistic = "auto";        ///< or median, mean, or a percentile such as p99
  bool trace = true;
  Ns (*clock)() = real_clock;
  bool optimized = STEPBENCH_OPTIMIZED;
  /// Further options for every arm. Those that apply are `cold_cache`, `trace_cap_bytes`,
  /// `tracers`, `traced_iters`, `sample`, `collect`, `gpu`, `timeout` and `journal`.
  RunOptions run{};
  /// A share, such as 0.05. The result's `gate` then says whether an arm is slower by more.
  std::optional<double> fail_if_slower{};
};

}  // namespace stepbench
