#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> busy_machine(const Result& result) {
  if (!result.machine) return std::nullopt;
  const double load = result.machine->other_load.value_or(0);
  const ThreadUse use = result.thread_use.value_or(ThreadUse{});
  // On one CPU, the step's own workers preempt it too.
  const double preempted_ns = std::max(use.preempted_ns - use.yielded_ns,
                                       std::min(use.preempted_ns, load * served_ns(result)));
  const auto calls = static_cast<double>(result.stats.n * result.calls_per_sample);

  std::vector<std::string> evidence;
  if (load > std::max(0.5, static_cast<double>(result.machine->cpus) / 4)) {
    evidence.push_back(fmt::format("other processes kept {:.1f} of this run's {} CPU{} busy", load,
                                   result.machine->cpus, result.machine->cpus == 1 ? "" : "s"));
  }
  if (preempted_ns > 0.05 * result.stats.mean_ns && preempted_ns * calls > 1e6) {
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
