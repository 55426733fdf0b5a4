#pragma once

#include <chrono>
#include <concepts>
#include <string>
#include <vector>

#include "stepbench/harness/build.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench {

struct CompareOptions {
  std::chrono::nanoseconds budget = std::chrono::seconds{2};
  std::optional<std::int64_t> warmup{};  ///< calls of each arm; automatic if empty
  std::vector<std::string> names{};      ///< of the arms; by default A, B, ...
  std::string statistic = "auto";        ///< or median, mean
  bool trace = true;
  Ns (*clock)() = now_ns;
  bool optimized = STEPBENCH_OPTIMIZED;
};

/// Compares each further workload with the first, in shuffled paired blocks within this process.
///
/// That removes the machine's drift, but not the luck of where each arm's code and data lie in
/// memory, which holds for the whole process: usually a fraction of a percent, at worst tens. So no
/// difference under 1% is called one, and the result says so. `bench compare` draws that luck
/// afresh in many processes.
Result compare(const CompareOptions& options, const std::vector<Workload*>& arms);

template <std::invocable First, std::invocable Second>
Result compare(const CompareOptions& options, First&& first, Second&& second) {
  CallableWorkload<First&> a{first};
  CallableWorkload<Second&> b{second};
  return compare(options, {&a, &b});
}

}  // namespace stepbench
