#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> spinning(const Result& result) {
  if (!result.collected) return {};
  ThreadTime sum;
  for (const OpAnalysis& op : result.collected->ops) {
    if (!op.threading) continue;
    sum.running_ns += op.threading->total.running_ns;
    sum.spinning_ns += op.threading->total.spinning_ns;
  }
  const double share = part_of(sum.spinning_ns, sum.running_ns);
  if (share < 0.2) return {};
  return Finding{
      "spinning",
      fmt::format("{} of the CPU time is a thread pool spinning while it waits for work.",
                  format_percent(share)),
      "That costs the step nothing if the cores are free. If others need them, use fewer "
      "threads or OMP_WAIT_POLICY=passive."};
}

}  // namespace stepbench::rules
