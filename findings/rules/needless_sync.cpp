#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> needless_sync(const Result& result) {
  if (!result.device_diagnosis) return std::nullopt;
  const MidStepSyncs& syncs = result.device_diagnosis->syncs;
  const double idle_ns = as_measured_ns(result, syncs.idle_ns);
  if (idle_ns <= 0.01 * work_step_ns(result)) return std::nullopt;
  const auto line = std::ranges::max_element(result.lines, {}, &SourceLine::sync_ns);
  const bool named = line != result.lines.end() && !line->sync.empty();
  return Finding{
      "needless_sync",
      fmt::format(
          "The host waits for the device {} times a step with more still to launch, and the "
          "device then idles for {}. The costliest is '{}'{}.{}",
          format_number(per_step(result, static_cast<double>(syncs.count))),
          format_duration(idle_ns), syncs.call,
          syncs.op.empty() ? "" : fmt::format(" in '{}'", syncs.op),
          named ? fmt::format(" The line that waits longest is {}.", place_of(*line)) : ""),
      "Read values such as the loss once, after the step, and make copies non-blocking.", idle_ns};
}

}  // namespace stepbench::rules
