#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> oversubscribed(const Result& result) {
  return worst_op(result, [&](const OpAnalysis& op, double step_ns) -> std::optional<Finding> {
    if (!shares_work_out(op) || op.threading->threads < 1.25 * cpus_of(result) + 0.5) return {};
    const ThreadTime& total = op.threading->total;
    const double queued = part_of(total.preempted_ns, total.preempted_ns + total.running_ns);
    if (queued < 0.1) return {};
    return Finding{
        "oversubscribed",
        fmt::format("{} runs {:.1f} threads on {:g} CPUs, so they spend {} of their runnable time "
                    "waiting for a CPU.",
                    op.name, op.threading->threads, cpus_of(result), format_percent(queued)),
        "Give the pool no more threads than there are CPUs, with --threads, OMP_NUM_THREADS or the "
        "framework's own setting. If each worker starts its own thread pool, give each of them one "
        "thread.",
        step_ns * std::max(1 - op.threading->cores / cpus_of(result), 0.0)};
  });
}

}  // namespace stepbench::rules
