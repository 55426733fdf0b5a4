#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> layout_transposes(const Result& result) {
  if (!result.kernels || result.kernels->layout_ns < 0.01 * work_step_ns(result))
    return std::nullopt;
  return Finding{"layout_transposes",
                 fmt::format("cuDNN spends {} a step turning tensors between NCHW and NHWC.",
                             format_duration(result.kernels->layout_ns)),
                 "Keep the model and its input in NHWC: in PyTorch, call "
                 ".to(memory_format=torch.channels_last) on both.",
                 result.kernels->layout_ns};
}

}  // namespace stepbench::rules
