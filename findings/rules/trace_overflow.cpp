#include <fmt/format.h>

#include <cstdint>
#include <optional>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> trace_overflow(const Result& result) {
  const std::int64_t spans = quality_count(result, "dropped_spans");
  const std::int64_t steps = quality_count(result, "steps_without_ledger");
  if (spans + steps == 0) return std::nullopt;
  if (steps > 0 && steps == quality_count(result, "steps_beyond_profiler_limit")) {
    return Finding{
        "trace_overflow",
        fmt::format("ONNX Runtime's profiler stopped at a million events, so the last {} "
                    "traced steps were left out. The step times are all there.",
                    format_count(steps)),
        "Trace fewer steps, with --traced-iters."};
  }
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

}  // namespace stepbench::rules
