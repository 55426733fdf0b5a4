#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "stepbench/support/clock.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// Where a result was measured, as far as that bears on the figures.
struct Machine {
  std::string host{};  ///< in a result, a stand-in that only tells machines apart
  std::string cpu{};
  std::string architecture{};
  std::int64_t cpus = 0;                    ///< that this process may run on
  std::optional<double> cpu_quota{};        ///< in CPUs, where a control group sets one
  std::string governor{};                   ///< of frequency scaling; empty where there is none
  std::int64_t last_level_cache_bytes = 0;  ///< 0 where unknown
  std::int64_t memory_bytes = 0;
  std::string os{};
  std::string kernel{};
  std::string compiler{};
  bool optimized = true;  ///< whether both stepbench and the workload were built with optimisation
  Ns clock_cost_ns = 0;
  std::optional<double> other_load{};  ///< CPUs that other processes kept busy during the run
  /// Of the measured steps' time, in which their thread was ready and waited for a CPU.
  std::optional<double> preempted_share{};
};
STEPBENCH_FIELDS(Machine) {
  STEPBENCH_FIELD(host, first);
  STEPBENCH_FIELD(cpu, first);
  STEPBENCH_FIELD(architecture, first);
  STEPBENCH_FIELD(cpus, first);
  STEPBENCH_FIELD(cpu_quota, first);
  STEPBENCH_FIELD(governor, first);
  STEPBENCH_FIELD(last_level_cache_bytes, first);
  STEPBENCH_FIELD(memory_bytes, first);
  STEPBENCH_FIELD(os, first);
  STEPBENCH_FIELD(kernel, first);
  STEPBENCH_FIELD(compiler, first);
  STEPBENCH_FIELD(optimized, least);
  STEPBENCH_FIELD(clock_cost_ns, first);
  STEPBENCH_FIELD(other_load, mean);
  STEPBENCH_FIELD(preempted_share, mean);
}

/// How many threads can really run at once: the CPUs, or the quota if that is less.
inline double usable_cpus(const Machine& machine) {
  const auto cpus = static_cast<double>(machine.cpus);
  return std::min(cpus, machine.cpu_quota.value_or(cpus));
}

}  // namespace stepbench
