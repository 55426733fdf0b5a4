#include <fmt/format.h>

#include <optional>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> tracing_overhead(const Result& result) {
  const double overhead = result.tracing_overhead.value_or(0);
  if (overhead < (result.traced_pass ? 0.25 : 0.05)) return std::nullopt;
  if (result.traced_pass) {
    return Finding{
        "tracing_overhead",
        fmt::format(
            "Tracing made the step {} slower, so the times in the ledger and the ops are too high. "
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
