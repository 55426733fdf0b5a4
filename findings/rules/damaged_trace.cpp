#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> damaged_trace(const Result& result) {
  if (!result.source) return std::nullopt;
  if (quality_count(result, "cut_short") + quality_count(result, "skipped_planes") > 0) {
    return Finding{
        "damaged_trace",
        "The end of the file is lost. Profilers do not write events in order of time, so "
        "any step may lack some, most likely its device work.",
        "Record again, and let the profiler finish writing, before you quote the ledger.",
        work_step_ns(result)};
  }
  if (const std::vector<std::string>& warnings = result.source->warnings; !warnings.empty()) {
    return Finding{
        "damaged_trace",
        fmt::format("Any row may be too low, since {}{}", warnings.front(),
                    warnings.size() > 1
                        ? fmt::format(" ({} more warnings follow it).", warnings.size() - 1)
                    : warnings.front().ends_with('.') ? ""
                                                      : "."),
        "Fix what it reports, or record fewer steps, and record again before you quote the ledger.",
        work_step_ns(result)};
  }
  const std::int64_t lost = quality_count(result, "skipped_events") +
                            quality_count(result, "skipped_deep_events") +
                            quality_count(result, "untimed_events");
  if (lost == 0) return std::nullopt;
  return Finding{"damaged_trace",
                 fmt::format("Events that were malformed or had no times were left out: {}.",
                             format_count(lost)),
                 "Their time counts for the event around them, or as unattributed."};
}

}  // namespace stepbench::rules
