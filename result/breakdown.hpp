#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/fields.hpp"
#include "stepbench/trace/category.hpp"

namespace stepbench {

/// One mean measured step by row, in nanoseconds. A row that nothing could observe is empty.
using Breakdown = PerRow<std::optional<double>>;

double total_ns(const Breakdown& breakdown);

/// A tracer's cost in one traced step.
struct RemovedCost {
  std::string tracer{};
  double step_ns = 0;
  double events = 0;  ///< 0 for the sampler and for page faults
};
STEPBENCH_FIELDS(RemovedCost) {
  STEPBENCH_FIELD(tracer, key);
  STEPBENCH_FIELD(step_ns, per_step);
  STEPBENCH_FIELD(events, per_step);
}

/// How a breakdown was made, and how far it can be trusted. Times are those of one mean step.
struct BreakdownBasis {
  /// "measured": from the measured steps themselves. "corrected": from a traced pass, replayed
  /// without the tracers' cost. "traced": from steps that a profiler slowed by an unknown amount.
  /// Empty where there is no breakdown.
  std::string kind{};
  std::vector<RemovedCost> removed{};
  std::vector<std::string> uncalibrated{};  ///< tracers whose cost could not be taken out
  std::optional<double> traced_ns{};
  std::optional<double> replayed_ns{};  ///< before anything was fitted to the measured steps
  /// How much longer the replayed step is than the measured one, as a share. It may be negative.
  std::optional<double> replay_error{};
  bool uncertain = false;
  std::string reason{};  ///< why it is uncertain
  /// Rows whose spans were timed in the measured steps, and keep that time.
  std::vector<Category> measured_rows{};
  double queueing_ns = 0;  ///< under load: the part of `wait` before a query started
};
STEPBENCH_FIELDS(BreakdownBasis) {
  STEPBENCH_FIELD(kind, first_set);
  STEPBENCH_FIELD(removed, each);
  STEPBENCH_FIELD(uncalibrated, unite);
  STEPBENCH_FIELD(traced_ns, per_step);
  STEPBENCH_FIELD(replayed_ns, per_step);
  STEPBENCH_FIELD(replay_error, derived);
  STEPBENCH_FIELD(uncertain, derived);
  STEPBENCH_FIELD(reason, first_set);
  STEPBENCH_FIELD(measured_rows, unite);
  STEPBENCH_FIELD(queueing_ns, per_step);
}

/// From this difference between the step that was split and the measured one, a split is uncertain.
inline constexpr double uncertain_beyond = 0.1;

/// Work of one name on the critical path.
struct PathPart {
  std::string name{};  ///< empty for time outside any op
  Category row = Category::unattributed;
  std::string place{};  ///< "step" for the step's own thread, "worker" for any other, or "device"
  double step_ns = 0;
};
STEPBENCH_FIELDS(PathPart) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(row, key);
  STEPBENCH_FIELD(place, key);
  STEPBENCH_FIELD(step_ns, per_step);
}

/// The chain of work that sets the step's time: only a gain there makes the step shorter. The three
/// places sum to one mean step.
struct CriticalPath {
  double step_thread_ns = 0;
  double workers_ns = 0;
  double device_ns = 0;
  std::vector<PathPart> parts{};  ///< the largest few
  /// Whether it follows a wait whose cause was inferred from the times, and not recorded.
  bool inferred = false;
};
STEPBENCH_FIELDS(CriticalPath) {
  STEPBENCH_FIELD(step_thread_ns, per_step);
  STEPBENCH_FIELD(workers_ns, per_step);
  STEPBENCH_FIELD(device_ns, per_step);
  STEPBENCH_FIELD(parts, each);
  STEPBENCH_FIELD(inferred, most);
}

/// What the operating system saw of the step's thread in one mean measured step.
struct ThreadUse {
  double blocked_ns = 0;
  double preempted_ns = 0;
  double yielded_ns = 0;   ///< the part of `preempted_ns` in which the step's own workers ran
  double system_ns = 0;    ///< running in the kernel
  double gil_wait_ns = 0;  ///< the part of `blocked_ns` spent waiting for Python's GIL, by samples
  double page_faults = 0;  ///< in the median step
  /// Their time, by the cost of a fault on this machine. Empty where that was not measured.
  std::optional<double> page_faults_ns{};
};
STEPBENCH_FIELDS(ThreadUse) {
  STEPBENCH_FIELD(blocked_ns, per_step);
  STEPBENCH_FIELD(preempted_ns, per_step);
  STEPBENCH_FIELD(yielded_ns, per_step);
  STEPBENCH_FIELD(system_ns, per_step);
  STEPBENCH_FIELD(gil_wait_ns, per_step);
  STEPBENCH_FIELD(page_faults, per_step);
  STEPBENCH_FIELD(page_faults_ns, per_step);
}

}  // namespace stepbench
