#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/fields.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// Time by row. A row that no tracer could observe is empty, which is not the same as 0.
using Ledger = PerRow<std::optional<Ns>>;

Ns total_ns(const Ledger& ledger);

/// The row's part of the ledger's total, from 0 to 1.
double share_of(const Ledger& ledger, Category row);

/// Adds each row that `part` has to `sum`.
void accumulate(Ledger& sum, const Ledger& part);

/// One step's wall time, partitioned: the rows sum to `wall_ns` exactly.
struct StepLedger {
  std::int64_t index = 0;
  Ns wall_ns = 0;
  Ledger ledger_ns{};
  std::optional<Ns> device_busy_ns{};
  std::optional<OsUsage> os{};
  /// For how long the work that the step launched kept a device busy, wherever that ran.
  std::optional<Ns> device_launched_ns{};
};
STEPBENCH_FIELDS(StepLedger) {
  STEPBENCH_FIELD(index, first);
  STEPBENCH_FIELD(wall_ns, first);
  STEPBENCH_FIELD(ledger_ns, first);
  STEPBENCH_FIELD(device_busy_ns, first);
  STEPBENCH_FIELD(device_launched_ns, first);
  STEPBENCH_FIELD(os, first);
}

/// A row of the run's ledger that was estimated from counters or samples, with its bounds.
struct RowEstimate {
  Category row = Category::wait;
  Ns low_ns = 0;
  Ns high_ns = 0;
  std::string source{};
};
STEPBENCH_FIELDS(RowEstimate) {
  STEPBENCH_FIELD(row, key);
  STEPBENCH_FIELD(low_ns, sum);
  STEPBENCH_FIELD(high_ns, sum);
  STEPBENCH_FIELD(source, first);
}

/// All events of one name and category that ran during the steps with a ledger.
struct Op {
  std::string name{};
  Category category = Category::host_ops;
  std::int64_t count = 0;
  Ns self_ns = 0;  ///< without the events nested inside, or ops that it handed to a pool
  Ns total_ns = 0;
  bool background = false;  ///< ran on a thread that never counts for a step
  double step_ns = 0;       ///< its self time in one mean measured step, as in the breakdown
};
STEPBENCH_FIELDS(Op) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(category, key);
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(self_ns, ranked_sum);
  STEPBENCH_FIELD(total_ns, sum);
  STEPBENCH_FIELD(background, key);
  STEPBENCH_FIELD(step_ns, per_step);
}

/// The time between the steps that have a ledger, which is in none of them. Times are totals.
struct BetweenSteps {
  std::int64_t steps = 0;  ///< divide by this for the time per step
  Ns total_ns = 0;
  Ns longest_ns = 0;  ///< of any one stretch
  double share = 0;   ///< of the loop's time: that in the steps and that between them
  /// What the trace shows in that time. Both are empty where the share is small.
  Ledger ledger_ns{};
  std::vector<Op> ops{};  ///< the largest few

  double per_step_ns() const;
  /// As for an evaluation, and not for work that every step needs.
  bool mostly_one_stretch() const { return steps > 2 && 2 * longest_ns > total_ns; }
};
STEPBENCH_FIELDS(BetweenSteps) {
  STEPBENCH_FIELD(steps, first);
  STEPBENCH_FIELD(total_ns, first);
  STEPBENCH_FIELD(longest_ns, first);
  STEPBENCH_FIELD(share, first);
  STEPBENCH_FIELD(ledger_ns, first);
  STEPBENCH_FIELD(ops, first);
}

/// Device work over the whole trace.
struct DeviceTotals {
  std::int64_t kernels = 0;
  std::int64_t copies = 0;
  std::int64_t memsets = 0;
  Ns busy_ns = 0;  ///< the union over every stream and device
};
STEPBENCH_FIELDS(DeviceTotals) {
  STEPBENCH_FIELD(kernels, sum);
  STEPBENCH_FIELD(copies, sum);
  STEPBENCH_FIELD(memsets, sum);
  STEPBENCH_FIELD(busy_ns, sum);
}

}  // namespace stepbench
