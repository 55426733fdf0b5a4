#include <fmt/format.h>

#include <optional>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> outliers(const Result& result) {
  const stats::Summary& stats = result.stats;
  if (result.latency || stats.outliers.excess_ns <= 0.1 * stats.median_ns) return std::nullopt;
  double periodic_ns = 0;  // has a finding of its own
  for (const PeriodicCost& cost : result.periodic_costs) periodic_ns += cost.per_call_ns();
  if (periodic_ns > stats.outliers.excess_ns / 2) return std::nullopt;
  return Finding{
      "outliers",
      fmt::format("{} of {} samples are far slower than the rest, up to {}. They add {} to "
                  "the mean, which the median hides.",
                  format_count(stats.outliers.high), format_count(stats.n),
                  format_duration(stats.max_ns), format_duration(stats.outliers.excess_ns)),
      result.steps.empty()
          ? "Plan throughput by the mean."
          : "Plan throughput by the mean, and look at the slow steps in trace.json.",
      stats.outliers.excess_ns};
}

}  // namespace stepbench::rules
