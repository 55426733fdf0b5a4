#include <fmt/format.h>

#include <optional>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> tracing_overhead(const Result& result) {
  const double overhead = result.tracing_overhead.value_or(0);
  if (result.traced_pass || overhead < 0.05) return std::nullopt;
  return Finding{
      "tracing_overhead",
      fmt::format("Recording spans adds about {} to the step.", format_percent(overhead)),
      "Put spans around larger pieces of work, or take the step time with --no-trace.",
      result.stats.median_ns * overhead / (1 + overhead)};
}

}  // namespace stepbench::rules
