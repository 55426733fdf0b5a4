#include <fmt/format.h>

#include <optional>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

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

}  // namespace stepbench::rules
