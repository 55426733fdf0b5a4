#include <fmt/format.h>

#include "stepbench/findings/rules.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> trace_overflow(const Result& result) {
  const auto count = [&](const std::string& name) {
    const auto found = result.quality.find(name);
    return found == result.quality.end() ? 0 : found->second;
  };
  const std::int64_t spans = count("dropped_spans");
  const std::int64_t steps = count("steps_without_ledger");
  if (spans + steps == 0) return std::nullopt;
  return Finding{
      "trace_overflow",
      fmt::format("The trace reached its cap: {} spans were dropped, and {} steps have no "
                  "ledger. The step times are all there.",
                  format_count(spans), format_count(steps)),
      result.steps.empty() || (result.collected && !result.traced_pass) ? "Raise --trace-cap."
      : result.settings.contains("trace_steps")
          ? "Narrow --trace-steps, or raise --trace-cap."
          : "Choose the steps to trace with --trace-steps, or raise --trace-cap."};
}

std::optional<Finding> tracing_overhead(const Result& result) {
  const double overhead = result.tracing_overhead.value_or(0);
  if (overhead < (result.traced_pass ? 0.25 : 0.05)) return std::nullopt;
  if (result.traced_pass) {
    return Finding{
        "tracing_overhead",
        fmt::format("Tracing made the step {} slower, so the ledger and the ops read high. "
                    "The step time was measured without it.",
                    format_percent(overhead)),
        "Read the ledger as shares of a traced step; short ops are inflated the most."};
  }
  return Finding{
      "tracing_overhead",
      fmt::format("Recording spans adds about {} to the step.", format_percent(overhead)),
      "Put spans around larger pieces of work, or take the step time with --no-trace.",
      result.stats.median_ns * overhead / (1 + overhead)};
}

}  // namespace stepbench::rules
