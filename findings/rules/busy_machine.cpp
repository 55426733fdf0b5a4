#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/result.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> busy_machine(const Result& result) {
  if (!result.machine) return std::nullopt;
  OsUsage usage;
  for (const StepLedger& step : result.steps) usage += step.os.value_or(OsUsage{});
  const double preempted_ns = per_step(result, static_cast<double>(usage.preempted_ns));
  const double load = result.machine->other_load.value_or(0);

  std::vector<std::string> evidence;
  if (load > std::max(0.5, static_cast<double>(result.machine->cpus) / 4)) {
    evidence.push_back(fmt::format("other processes kept {:.1f} of this run's {} CPU{} busy", load,
                                   result.machine->cpus, result.machine->cpus == 1 ? "" : "s"));
  }
  if (preempted_ns > 0.05 * result.stats.mean_ns && usage.preempted_ns > 1'000'000) {
    evidence.push_back(fmt::format("each step waited {} for a CPU", format_duration(preempted_ns)));
  }
  if (evidence.empty()) return std::nullopt;
  return Finding{"busy_machine", fmt::format("The machine is busy: {}.", join(evidence, ", and ")),
                 result.kind == "compare"
                     ? "The ratio still holds, since the arms took turns. For accurate times, stop "
                       "the other work."
                     : "Stop the other work, or use fewer threads. To judge a change on a busy "
                       "machine, use bench compare.",
                 preempted_ns};
}

}  // namespace stepbench::rules
