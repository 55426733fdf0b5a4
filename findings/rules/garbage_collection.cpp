#include <fmt/format.h>

#include <optional>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> garbage_collection(const Result& result) {
  if (!result.garbage_collection) return std::nullopt;
  const GarbageCollection& found = *result.garbage_collection;
  const double step_ns = static_cast<double>(found.total_ns) /
                         static_cast<double>(found.steps * result.calls_per_sample);
  if (step_ns < 0.05 * result.stats.mean_ns) return std::nullopt;
  return Finding{
      "garbage_collection",
      fmt::format(
          "Python's garbage collector took {} of the measured time, in {} runs of up to {}.",
          format_percent(step_ns / result.stats.mean_ns), format_count(found.collections),
          format_duration(static_cast<double>(found.longest_ns))),
      "Call gc.freeze() after set-up, raise gc.set_threshold, or make fewer objects.", step_ns};
}

}  // namespace stepbench::rules
