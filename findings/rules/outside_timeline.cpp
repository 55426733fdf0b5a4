#include <fmt/format.h>

#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> outside_timeline(const Result& result) {
  if (!result.source) return std::nullopt;
  const double outside_ns =
      per_step(result, static_cast<double>(result.source->outside_timeline_ns.value_or(0)));
  if (outside_ns <= 0.05 * work_step_ns(result)) return std::nullopt;
  return Finding{
      "outside_timeline",
      fmt::format("{} of the step that you timed ({}) lies outside the timeline.",
                  format_percent(outside_ns / work_step_ns(result)), format_duration(outside_ns)),
      "A timeline misses what comes before the first op and after the last: feeding inputs, "
      "fetching results into Python, setting up the graph. Try fetching less.",
      outside_ns};
}

}  // namespace stepbench::rules
