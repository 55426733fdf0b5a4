#include "stepbench/ledger/off_cpu_estimate.hpp"

#include <algorithm>

namespace stepbench {

std::vector<RowEstimate> estimate_off_cpu(std::span<const StepLedger> steps, Ledger& ledger) {
  std::vector<RowEstimate> estimates;
  for (const Category row : {Category::wait, Category::preempted}) {
    const Ns marked = ledger[row].value_or(0);
    estimates.push_back({row, marked, marked, "OS counters"});
  }
  bool counted = false;
  for (const StepLedger& step : steps) {
    if (!step.os) continue;
    counted = true;
    const auto time = [&](Category row) { return step.ledger_ns[row].value_or(0); };
    const Ns gap = time(Category::unattributed);
    Ns gap_left = gap;
    // Off-CPU time beyond the length of the step's events must have fallen in its gaps.
    const auto move = [&](RowEstimate& estimate, Ns off_cpu, Ns likely) {
      const Ns high = std::min(off_cpu, gap);
      const Ns low = std::clamp<Ns>(off_cpu - (step.wall_ns - gap), 0, std::min(high, gap_left));
      const Ns moved = std::clamp(likely, low, std::min(high, gap_left));
      estimate.low_ns += low;
      estimate.high_ns += high;
      gap_left -= moved;
      ledger[estimate.row] = ledger[estimate.row].value_or(0) + moved;
      *ledger[Category::unattributed] -= moved;
    };

    // Assume that the thread blocked first in the rows that are meant to block, and only then in
    // the gaps.
    const Ns blocked = std::min(step.os->blocked_ns, step.wall_ns);
    const Ns may_block = time(Category::input) + time(Category::wait) + time(Category::collective) +
                         step.device_busy_ns.value_or(0);
    move(estimates[0], blocked, blocked - may_block);

    // Preemption is equally likely at any instant at which the thread runs.
    const Ns preempted = std::min(step.os->preempted_ns, step.wall_ns - blocked);
    const double running = static_cast<double>(std::max<Ns>(step.wall_ns - blocked, 1));
    move(estimates[1], preempted,
         static_cast<Ns>(static_cast<double>(preempted) * static_cast<double>(gap_left) / running));
  }
  if (!counted) estimates.clear();
  return estimates;
}

}  // namespace stepbench
