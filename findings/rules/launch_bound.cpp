#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/device_evidence.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> launch_bound(const Result& result) {
  if (!result.device_diagnosis) return std::nullopt;
  const DeviceDiagnosis& device = *result.device_diagnosis;
  const IdleStretches& stretches = device.stretches;
  const double issuing_ns = idle_behind_host_ns(result) -
                            as_measured_ns(result, stretches.idle_ns - stretches.unattributed_ns);
  const double kernels = single_launches(result);
  const double computing_ns = row_per_step_ns(result, Category::device_ops);
  // Beyond a millisecond for each kernel, the host is doing something other than launching.
  const bool bound = kernels >= 10 && device.median_kernel_ns < 50'000 &&
                     issuing_ns >= 0.2 * work_step_ns(result) && issuing_ns >= 0.5 * computing_ns &&
                     issuing_ns < 1e6 * kernels;
  if (!bound) return std::nullopt;
  return Finding{
      "launch_bound",
      fmt::format("The step is launch-bound: for {} of it ({}) the device is idle while the host "
                  "prepares and launches work. It runs {} kernels, with a median of {}.",
                  format_percent(issuing_ns / work_step_ns(result)), format_duration(issuing_ns),
                  format_number(kernels),
                  format_duration(static_cast<double>(device.median_kernel_ns))),
      "Launch fewer, larger kernels: a larger batch, fused ops (torch.compile, XLA) or CUDA "
      "graphs.",
      issuing_ns};
}

}  // namespace stepbench::rules
