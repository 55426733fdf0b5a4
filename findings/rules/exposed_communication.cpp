#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> exposed_communication(const Result& result) {
  const double share = row_share(result, Category::collective);
  if (share < 0.05) return std::nullopt;
  const double exposed_ns = row_per_step_ns(result, Category::collective);
  return Finding{
      "exposed_communication",
      fmt::format("Communication that no compute hides takes {} of the step ({}).{}",
                  format_percent(share), format_duration(exposed_ns),
                  largest_op_in(result, Category::collective)),
      "It includes waiting for slower ranks, so analyze all ranks together first. Then overlap it "
      "with compute, or send less: accumulate gradients, or use a smaller type.",
      exposed_ns};
}

}  // namespace stepbench::rules
