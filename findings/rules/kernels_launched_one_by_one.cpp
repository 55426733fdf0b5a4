#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> kernels_launched_one_by_one(const Result& result) {
  constexpr double least_share = 0.05;
  const double share = row_share(result, Category::launch);
  if (!gpu_switch_is(result, "cuda_graph", false) || share < least_share) return std::nullopt;
  const double launch_ns = row_per_step_ns(result, Category::launch);
  return Finding{
      "kernels_launched_one_by_one",
      fmt::format("The same kernels are launched one by one in every step. The GPU idles "
                  "for {} ({}) while the host does so.",
                  format_duration(launch_ns), format_percent(share)),
      "Use --set cuda_graph=true, which launches them all with one call.", launch_ns};
}

}  // namespace stepbench::rules
