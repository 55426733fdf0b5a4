#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::rules {
namespace {

// While a device is busy, the profiler's work on the host does not lengthen the step.
std::optional<Finding> profilers_own_time(const Result& result) {
  const double time_ns = result.device_diagnosis
                             ? as_measured_ns(result, result.device_diagnosis->profiler_idle_ns)
                             : op_time_ns(result, conventions::profiler);
  if (time_ns <= 0.05 * work_step_ns(result)) return std::nullopt;
  return Finding{
      "tracing_overhead",
      fmt::format("The trace says that {} of the mean step ({}) was the profiler's own work, and "
                  "not the program's. The ledger has it in other_code, as \"profiler: …\".",
                  format_percent(time_ns / work_step_ns(result)), format_duration(time_ns)),
      "Let the profiler warm up before it records, or record more steps and read the median.",
      time_ns};
}

}  // namespace

std::optional<Finding> tracing_overhead(const Result& result) {
  if (from_other_profiler(result)) return profilers_own_time(result);
  const double overhead = result.tracing_overhead.value_or(0);
  if (result.traced_pass || overhead < 0.05) return std::nullopt;
  return Finding{
      "tracing_overhead",
      fmt::format("Recording spans adds about {} to the step.", format_percent(overhead)),
      "Put spans around larger pieces of work, or take the step time with --no-trace.",
      result.stats.median_ns * overhead / (1 + overhead)};
}

}  // namespace stepbench::rules
