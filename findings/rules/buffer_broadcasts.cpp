#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> buffer_broadcasts(const Result& result) {
  if (!result.kernels || result.kernels->broadcast_ns <= 0) return std::nullopt;
  const double broadcast_ns = result.kernels->broadcast_ns;
  return Finding{"buffer_broadcasts",
                 fmt::format("DDP broadcasts the model's buffers before each forward pass. That "
                             "takes {} a step, and makes the ranks wait for each other.",
                             format_duration(broadcast_ns)),
                 "Pass broadcast_buffers=False, if each rank may keep its own buffers, such as "
                 "BatchNorm's statistics.",
                 broadcast_ns};
}

}  // namespace stepbench::rules
