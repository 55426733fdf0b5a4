#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/device_evidence.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> allocator_stall(const Result& result) {
  if (!result.device_diagnosis || holds_start_up(result)) return std::nullopt;
  const double idle_ns = as_measured_ns(result, result.device_diagnosis->allocator_idle_ns);
  if (idle_ns <= 0.05 * work_step_ns(result)) return std::nullopt;
  return Finding{
      "allocator_stall",
      fmt::format("For {} of the step ({}) the device is idle while its driver allocates or frees "
                  "memory, in calls such as cudaMalloc and cudaFree.",
                  format_percent(idle_ns / work_step_ns(result)), format_duration(idle_ns)),
      "Allocate once and reuse the memory. In PyTorch, do not call empty_cache() in the loop; if "
      "memory is nearly full or shapes vary, set "
      "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True or use a smaller batch.",
      idle_ns};
}

}  // namespace stepbench::rules
