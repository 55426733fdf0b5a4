#include <fmt/format.h>

#include <optional>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> overloaded(const Result& result) {
  if (!result.latency || !result.latency->overloaded) return std::nullopt;
  const Latency& latency = *result.latency;
  return Finding{
      "overloaded",
      fmt::format(
          "{} queries a second arrive, and {} are served. The queue grows for as long as the "
          "run lasts, so these latencies have no limit.",
          format_number(*latency.rate), format_number(latency.queries_per_second)),
      "Lower --rate, or raise --concurrency if there are CPUs to spare. With --slo and no "
      "rate, the highest safe one is found.",
      result.stats.max_ns};
}

}  // namespace stepbench::rules
