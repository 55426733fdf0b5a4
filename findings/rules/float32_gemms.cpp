#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/gpu_peaks.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> float32_gemms(const Result& result) {
  const GpuPeaks* gpu = peaks_of_gpu(gpu_name(result));
  if (!result.kernels || gpu == nullptr) return std::nullopt;
  const double gemm_ns = result.kernels->float32_gemm_ns;
  if (gemm_ns < 0.02 * work_step_ns(result)) return std::nullopt;
  return Finding{
      "float32_gemms",
      fmt::format("GEMMs in plain float32 take {} a step, and leave the {}'s tensor cores idle.",
                  format_duration(gemm_ns), gpu->model),
      gpu->tfloat32 > 0
          ? "Allow TF32, as with torch.set_float32_matmul_precision('high'), or use autocast with "
            "bfloat16. Both round more coarsely."
          : "Use mixed precision with float16, as with torch.autocast and a GradScaler.",
      gemm_ns};
}

}  // namespace stepbench::rules
