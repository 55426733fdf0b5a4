#include <fmt/format.h>

#include <optional>

#include "stepbench/result/result.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> slow_first_call(const Result& result) {
  if (!result.first_call || result.first_call->over_median.value_or(0) < 10) return std::nullopt;
  const FirstCall& first = *result.first_call;
  const double extra_ns = first.wall_ns - result.stats.median_ns;
  if (extra_ns < 1e6) return std::nullopt;
  return Finding{
      "slow_first_call",
      fmt::format("The first call took {}, {:.0f}× the median{}{}.", format_duration(first.wall_ns),
                  *first.over_median, first.causes.empty() ? "" : ": ", join(first.causes, ", ")),
      "Where the first answer matters, make one call at start-up.",
      extra_ns / static_cast<double>(result.warmup.calls + result.stats.n)};
}

}  // namespace stepbench::rules
