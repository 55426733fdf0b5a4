#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> copy_heavy(const Result& result) {
  if (!result.device_diagnosis) return std::nullopt;
  const double transfer_ns = row_per_step_ns(result, Category::transfer);
  const double copying_ns = per_step(result, static_cast<double>(result.device_diagnosis->copy_ns));
  const double computing_ns = row_per_step_ns(result, Category::device_ops);
  const double share = row_share(result, Category::transfer);
  // In a trace with much idle time the share is small, so copies are also compared with kernels.
  const bool heavy = share >= 0.1 || (!is_cold_start(result) &&
                                      std::min(copying_ns, transfer_ns) > 0.5 * computing_ns);
  if (copying_ns == 0 || !heavy) return std::nullopt;
  return Finding{
      "copy_heavy",
      fmt::format("Transfers that no kernel hides take {} of the step ({}). The device copies for "
                  "{} and computes for {}.{}",
                  format_percent(share), format_duration(transfer_ns), format_duration(copying_ns),
                  format_duration(computing_ns), largest_op_in(result, Category::transfer)),
      "Keep data on the device. Copy what must move in fewer pieces, from pinned memory, and on a "
      "stream of its own.",
      transfer_ns};
}

}  // namespace stepbench::rules
