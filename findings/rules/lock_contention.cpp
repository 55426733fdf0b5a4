#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> lock_contention(const Result& result) {
  return worst_op(result, [&](const OpAnalysis& op, double step_ns) -> std::optional<Finding> {
    if (!shares_work_out(op)) return {};
    const auto& [cores, threads, imbalance, busy, blocked, total, by_thread] = *op.threading;
    const double possible = std::min(threads, cpus_of(result));
    // With a lock, one of the threads is always running. If all of them rest at times, they sleep.
    if (!imbalance || *imbalance >= uneven || blocked < 0.15 || busy < 0.75 ||
        cores > 0.7 * possible) {
      return {};
    }
    return Finding{
        "lock_contention",
        fmt::format("The {:.1f} threads of {} take turns: they do similar amounts of work, "
                    "are blocked {} of the time, and use {:.2f} cores.",
                    threads, op.name, format_percent(blocked), cores),
        "Look for a lock that they share, such as the GIL, and hold it for a shorter time, or give "
        "each thread data of its own.",
        step_ns * (1 - cores / possible)};
  });
}

}  // namespace stepbench::rules
