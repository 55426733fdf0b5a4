#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> loss_fetched_every_step(const Result& result) {
  if (!gpu_switch_is(result, "fetch_loss", true)) return std::nullopt;
  const double stall_ns = op_time_ns(result, "fetch loss");
  if (stall_ns == 0) return std::nullopt;
  // Part of the stall is the forward pass itself, which no remedy saves.
  const double idle_ns = row_per_step_ns(result, Category::wait) +
                         row_per_step_ns(result, Category::launch) +
                         row_per_step_ns(result, Category::transfer);
  return Finding{
      "loss_fetched_every_step",
      fmt::format("Fetching the loss stops the host for {} a step, and the GPU runs out of work "
                  "before the backward pass is queued.",
                  format_duration(stall_ns)),
      "Use --set fetch_loss=false: leave the loss on the GPU until it is needed.",
      std::min(stall_ns, idle_ns)};
}

}  // namespace stepbench::rules
