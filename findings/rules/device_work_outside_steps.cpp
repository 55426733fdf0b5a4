#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> device_work_outside_steps(const Result& result) {
  // A live run's step time already counts the work that the host leaves behind.
  if (result.pace || !result.device_diagnosis || !result.device_diagnosis->launched)
    return std::nullopt;
  const LaunchedWork& launched = *result.device_diagnosis->launched;
  // In a steady loop, earlier work at the trace's start makes up for the last step's late work.
  const Ns within_ns = device_busy_in_steps_ns(result);
  const auto outside_ns =
      static_cast<double>(std::min(launched.outside_ns, launched.busy_ns - within_ns));
  const auto launched_ns = static_cast<double>(launched.busy_ns);
  const double each_ns = per_step(result, outside_ns);
  if (outside_ns < 0.1 * launched_ns || each_ns <= 0.05 * work_step_ns(result)) return std::nullopt;
  return Finding{
      "device_work_outside_steps",
      fmt::format("The host runs ahead of the device: {} of the device work that the steps launch "
                  "runs outside them. A step lasts {} on the host and launches {} of work, so the "
                  "step time and the ledger leave much of it out.",
                  format_percent(outside_ns / launched_ns), format_duration(work_step_ns(result)),
                  format_duration(per_step(result, launched_ns))),
      "End each step with a wait for the device, such as torch.cuda.synchronize(), or choose a "
      "range that includes the wait with --step.",
      each_ns};
}

}  // namespace stepbench::rules
