#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/fields.hpp"
#include "stepbench/trace/trace.hpp"

namespace stepbench {

struct FirstCall {
  double wall_ns = 0;
  std::optional<double> over_median{};
  std::optional<OsUsage> os{};
  std::optional<std::int64_t> memory_growth_bytes{};
  std::optional<Ns> compile_ns{};
  std::vector<std::string> causes{};  ///< of its extra time, where there is evidence
};
STEPBENCH_FIELDS(FirstCall) {
  STEPBENCH_FIELD(wall_ns, first);
  STEPBENCH_FIELD(over_median, first);
  STEPBENCH_FIELD(os, first);
  STEPBENCH_FIELD(memory_growth_bytes, first);
  STEPBENCH_FIELD(compile_ns, first);
  STEPBENCH_FIELD(causes, first);
}

/// Up to this call, a warm-up times every one; see `Warmup::stride`.
inline constexpr std::int64_t calls_always_timed = 64;

struct Warmup {
  std::vector<double> samples_ns{};
  std::int64_t calls = 0;
  /// After its first 64 calls, an automatic warm-up times only one in this many of a short step.
  std::int64_t stride = 1;
  /// Whether the measured steps were in a steady state; empty where there are too few to tell.
  std::optional<bool> steady{};
  /// The first steady call, counted from the first call, if the step settled at all.
  std::optional<std::int64_t> steady_from{};
  std::string shape = "unknown";  ///< or steady, falling, rising, switching
  /// As a share: how far the step time moved or, if it settled late, how far that moved the
  /// figures.
  double swing = 0;
  /// Where the step time rises or falls gradually: what each call adds to the one before.
  std::optional<double> drift_ns{};
};
STEPBENCH_FIELDS(Warmup) {
  STEPBENCH_FIELD(samples_ns, first);
  STEPBENCH_FIELD(calls, first);
  STEPBENCH_FIELD(stride, first);
  STEPBENCH_FIELD(steady, first);
  STEPBENCH_FIELD(steady_from, first);
  STEPBENCH_FIELD(shape, first);
  STEPBENCH_FIELD(swing, first);
  STEPBENCH_FIELD(drift_ns, first);
}

/// A step of a loop that took far longer than all others, such as one with an evaluation in it. It
/// is in neither the samples nor the ledger.
struct StepApart {
  std::int64_t index = 0;
  double wall_ns = 0;
  double usual_ns = 0;  ///< the median of the steps that were timed in the same way
  std::string op{};     ///< the span or op that explains most of the difference, if one does
};
STEPBENCH_FIELDS(StepApart) {
  STEPBENCH_FIELD(index, first);
  STEPBENCH_FIELD(wall_ns, first);
  STEPBENCH_FIELD(usual_ns, first);
  STEPBENCH_FIELD(op, first);
}

struct Throughput {
  double per_second = 0;
  std::string unit{};
};
STEPBENCH_FIELDS(Throughput) {
  STEPBENCH_FIELD(per_second, first);
  STEPBENCH_FIELD(unit, first);
}

/// A cost that comes once in every `period` calls.
struct PeriodicCost {
  std::int64_t period = 0;
  double extra_ns = 0;  ///< what it adds each time; negative for a call that is cheaper
  bool exact = true;    ///< false where the gaps vary a little, and `period` is their mean

  double per_call_ns() const { return extra_ns / static_cast<double>(period); }
};
STEPBENCH_FIELDS(PeriodicCost) {
  STEPBENCH_FIELD(period, first);
  STEPBENCH_FIELD(extra_ns, first);
  STEPBENCH_FIELD(exact, first);
}

/// As in "24.0 ms more once in every 5 calls".
std::string describe(const PeriodicCost& cost);

/// Steps that were added, after the measured ones, for the heavy tracers.
struct TracedPass {
  std::int64_t steps = 0;
  double median_ns = 0;
  double max_ns = 0;
  /// Where the step itself changed between the passes: the time that the traced steps would have
  /// taken without tracers, over that of the measured ones.
  std::optional<double> work_ratio{};
};
STEPBENCH_FIELDS(TracedPass) {
  STEPBENCH_FIELD(steps, sum);
  STEPBENCH_FIELD(median_ns, mean);
  STEPBENCH_FIELD(max_ns, most);
  STEPBENCH_FIELD(work_ratio, mean);
}

/// One of the fresh processes whose samples were merged into a result.
struct ProcessSummary {
  std::int64_t n = 0;
  double median_ns = 0;
  double mean_ns = 0;
};
STEPBENCH_FIELDS(ProcessSummary) {
  STEPBENCH_FIELD(n, first);
  STEPBENCH_FIELD(median_ns, first);
  STEPBENCH_FIELD(mean_ns, first);
}

}  // namespace stepbench
