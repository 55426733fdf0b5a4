#include <fmt/format.h>

#include "stepbench/findings/rules.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> incomplete(const Result& result) {
  if (result.complete) return std::nullopt;
  const bool failed = result.stop_reason == "error";
  return Finding{
      "incomplete",
      fmt::format("The run {}. Its figures cover only what was measured until then.",
                  failed ? "failed: " + result.error : "was interrupted"),
      failed ? "Fix the error and run again." : "Run again to the end before you quote them.",
      std::max(result.stats.max_ns, 1.0)};
}

std::optional<Finding> short_step(const Result& result) {
  if (!result.machine || result.stats.n == 0 || result.calls_per_sample > 1) return std::nullopt;
  if (result.kind != "run") return std::nullopt;  // nothing else can be batched
  const auto clock_ns = static_cast<double>(result.machine->clock_cost_ns);
  if (result.stats.median_ns >= 50 * clock_ns) return std::nullopt;
  return Finding{
      "short_step",
      fmt::format("Reading the clock takes about {}, and that is part of each sample of {}.",
                  format_duration(clock_ns), format_duration(result.stats.median_ns)),
      text_of(result.settings, "cold_cache") == "true"
          ? "Calls with a cold cache cannot be batched; measure a larger piece of work."
          : "Have calls batched: use --iters auto after a warm-up, or --calls-per-sample 1000.",
      std::min(clock_ns, result.stats.median_ns)};
}

std::optional<Finding> outliers(const Result& result) {
  const stats::Summary& stats = result.stats;
  if (result.latency || stats.outliers.excess_ns <= 0.1 * stats.median_ns) return std::nullopt;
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
