#include <optional>
#include <set>
#include <string>

#include "stepbench/findings/saved_evidence.hpp"

namespace stepbench::rules {
namespace {

Settings conditions_of(const Machine& machine) {
  return {{"host", machine.host},           {"cpu", machine.cpu},
          {"cpus", machine.cpus},           {"kernel", machine.kernel},
          {"compiler", machine.compiler},   {"governor", machine.governor},
          {"optimized", machine.optimized}, {"cpu_quota", machine.cpu_quota.value_or(0)}};
}

}  // namespace

std::optional<Finding> machines_differ(const Result& result) {
  std::set<std::string> differences;
  for_each_saved_pair(result, [&](const Result& before, const Result& after) {
    if (!before.machine || !after.machine) return;
    add_differences(conditions_of(*before.machine), conditions_of(*after.machine), differences);
  });
  return caveat(result, "machines_differ", "The machines differ", differences,
                "Measure both sides on one machine.");
}

}  // namespace stepbench::rules
