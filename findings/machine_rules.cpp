#include <fmt/format.h>

#include "stepbench/findings/rules.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> debug_build(const Result& result) {
  if (!result.machine || result.machine->optimized) return std::nullopt;
  return Finding{"debug_build",
                 "The workload or stepbench was built without optimisation, or with a sanitizer.",
                 "Build with -DCMAKE_BUILD_TYPE=Release, or -O2.", result.stats.median_ns};
}

std::optional<Finding> busy_machine(const Result& result) {
  if (!result.machine) return std::nullopt;
  OsUsage usage;
  for (const StepLedger& step : result.steps) usage += step.os.value_or(OsUsage{});
  const double preempted_ns = per_step(result, static_cast<double>(usage.preempted_ns));
  const double load = result.machine->other_load.value_or(0);

  std::vector<std::string> evidence;
  if (load > std::max(0.5, static_cast<double>(result.machine->cpus) / 4)) {
    evidence.push_back(fmt::format("other processes kept {:.1f} CPUs busy", load));
  }
  if (preempted_ns > 0.05 * result.stats.mean_ns && usage.preempted_ns > 1'000'000) {
    evidence.push_back(fmt::format("each step waited {} for a CPU", format_duration(preempted_ns)));
  }
  if (evidence.empty()) return std::nullopt;
  return Finding{"busy_machine", fmt::format("The machine is busy: {}.", join(evidence, ", and ")),
                 result.kind == "compare"
                     ? "Pairing protects the ratio. For the times themselves, stop the other work."
                     : "Stop the other work, or use fewer threads. To judge a change on a busy "
                       "machine, use bench compare.",
                 preempted_ns};
}

std::optional<Finding> cpu_quota(const Result& result) {
  if (!result.machine ||
      usable_cpus(*result.machine) >= static_cast<double>(result.machine->cpus)) {
    return std::nullopt;
  }
  return Finding{
      "cpu_quota",
      fmt::format("A control group allows {:g} of the {} CPUs. A process that uses more is "
                  "stopped for milliseconds at a time.",
                  *result.machine->cpu_quota, result.machine->cpus),
      "Lift the quota, or pin the container to whole CPUs (--cpuset-cpus) instead."};
}

std::optional<Finding> frequency_scaling(const Result& result) {
  if (!result.machine) return std::nullopt;
  const std::string& governor = result.machine->governor;
  if (governor.empty() || governor == "performance") return std::nullopt;
  return Finding{"frequency_scaling",
                 fmt::format("The CPU's frequency follows the load (governor '{}').", governor),
                 "While measuring, run: sudo cpupower frequency-set --governor performance"};
}

}  // namespace stepbench::rules
