#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <string_view>
#include "stepbench/stats/series.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// End the names of the arms where saved results are compared.
inline constexpr std::string_view old_side_suffix = " (old)";
inline constexpr std::string_view new_side_suffix = " (new)";

/// The time per step of a ledger row, an op, a layer, a line or an input stage in two arms.
struct Change {
  std::string name{};
  double before_ns = 0;
  double after_ns = 0;
};
STEPBENCH_FIELDS(Change) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(before_ns, first);
  STEPBENCH_FIELD(after_ns, first);
}

/// One arm's device time against another's, from paired calls.
struct DeviceComparison {
  double ratio = 1;
  std::optional<stats::Interval> ratio_ci{};
  std::string verdict = "inconclusive";
  std::int64_t pairs = 0;
};
STEPBENCH_FIELDS(DeviceComparison) {
  STEPBENCH_FIELD(ratio, first);
  STEPBENCH_FIELD(ratio_ci, first);
  STEPBENCH_FIELD(verdict, first);
  STEPBENCH_FIELD(pairs, first);
}

/// One arm against another.
struct Comparison {
  std::int64_t first = 0;  ///< positions in `arms`
  std::int64_t second = 1;
  /// Second over first: above 1 is slower.
  double ratio = 1;
  std::optional<stats::Interval> ratio_ci{};
  double confidence = 0.95;  ///< of that interval; higher where there are several comparisons
  double mean_ratio = 1;
  std::string verdict = "inconclusive";  ///< or slower, faster, same
  std::string statistic = "median";      ///< or mean: what `ratio` is of
  /// "processes": paired blocks in fresh processes; "in_process": in one; "saved": no pairing.
  std::string design{};
  std::int64_t processes = 0;
  /// The largest change first.
  std::vector<Change> rows{};
  std::vector<Change> ops{};
  std::vector<Change> layers{};  ///< by their self times
  std::vector<Change> lines{};
  std::vector<Change> stages{};
  /// The most calls in a row that any process made of each arm. A rarer cost cannot have been seen.
  std::optional<std::int64_t> longest_run{};
  /// The share by which the interval was widened for where the arms' data lie in memory.
  double layout_allowance = 0;
  /// What the steps returned: "equal", "differ", "nan" (only one has NaN), "both_nan", "vary" (a
  /// step differs from itself) or "unchecked".
  std::string outputs = "unchecked";
  std::string outputs_detail{};
  /// Why there is no interval and no verdict, such as that a saved side failed, or that an arm had
  /// not settled.
  std::string obstacle{};
  std::optional<DeviceComparison> device{};
};
STEPBENCH_FIELDS(Comparison) {
  STEPBENCH_FIELD(first, first);
  STEPBENCH_FIELD(second, first);
  STEPBENCH_FIELD(ratio, first);
  STEPBENCH_FIELD(ratio_ci, first);
  STEPBENCH_FIELD(confidence, first);
  STEPBENCH_FIELD(mean_ratio, first);
  STEPBENCH_FIELD(verdict, first);
  STEPBENCH_FIELD(statistic, first);
  STEPBENCH_FIELD(design, first);
  STEPBENCH_FIELD(processes, first);
  STEPBENCH_FIELD(rows, first);
  STEPBENCH_FIELD(ops, first);
  STEPBENCH_FIELD(layers, first);
  STEPBENCH_FIELD(lines, first);
  STEPBENCH_FIELD(stages, first);
  STEPBENCH_FIELD(longest_run, first);
  STEPBENCH_FIELD(layout_allowance, first);
  STEPBENCH_FIELD(outputs, first);
  STEPBENCH_FIELD(outputs_detail, first);
  STEPBENCH_FIELD(obstacle, first);
  STEPBENCH_FIELD(device, first);
}

inline constexpr std::string_view unlike_paces_advice = "measure both with --pacing step";
inline constexpr std::string_view runs_ahead_advice = "end each step with a wait for the device";

/// Whether the two step times measure unlike things, as at loop pace and at step pace.
inline bool not_comparable(const Comparison& comparison) {
  return comparison.obstacle.ends_with(unlike_paces_advice) ||
         comparison.obstacle.ends_with(runs_ahead_advice);
}

/// A benchmark that only one of two sides has.
struct Unpaired {
  std::string name{};
  std::string side{};  ///< the one that has it: old or new
  std::optional<double> median_ns{};
  std::string failure{};  ///< how it failed, if it did
};
STEPBENCH_FIELDS(Unpaired) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(side, first);
  STEPBENCH_FIELD(median_ns, first);
  STEPBENCH_FIELD(failure, first);
}

}  // namespace stepbench
