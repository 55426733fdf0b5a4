#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/remedies.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

namespace {

std::string longest_line(const Result& result) {
  const auto line = std::ranges::max_element(result.lines, {}, &SourceLine::sync_ns);
  if (line == result.lines.end() || line->sync.empty()) return "";
  return fmt::format(" The line that waits longest is {}.", place_of(*line));
}

// A wait at the very end has no launch after it within its step, so only a replay shows its cost.
std::optional<Finding> sync_at_end_of_step(const Result& result) {
  const Prediction* without = prediction_for(result, "no_sync");
  if (without == nullptr || without->speedup < 1.03) return std::nullopt;
  const bool reads_value =
      std::ranges::any_of(result.ops, [](const Op& op) { return op.name == "aten::item"; });
  return Finding{"needless_sync",
                 fmt::format("The host waits for the device at the end of each step{}. The device "
                             "then idles while the host begins the next one.{}",
                             reads_value ? ", as loss.item() does" : "", longest_line(result)),
                 "Keep values such as the loss on the device, and read them only every so many "
                 "steps. Do not synchronise in every step.",
                 without->gain_ns};
}

}  // namespace

std::optional<Finding> needless_sync(const Result& result) {
  if (!result.device_diagnosis) return std::nullopt;
  const MidStepSyncs& syncs = result.device_diagnosis->syncs;
  const double idle_ns = as_measured_ns(result, syncs.idle_ns);
  if (idle_ns <= 0.01 * work_step_ns(result)) return sync_at_end_of_step(result);
  return Finding{
      "needless_sync",
      fmt::format(
          "The host waits for the device {} times a step with more still to launch, and the "
          "device then idles for {}. The costliest is '{}'{}.{}",
          format_number(per_step(result, static_cast<double>(syncs.count))),
          format_duration(idle_ns), syncs.call,
          syncs.op.empty() ? "" : fmt::format(" in '{}'", syncs.op), longest_line(result)),
      "Read values such as the loss only every so many steps, and make copies non-blocking.",
      idle_ns};
}

}  // namespace stepbench::rules
