#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> pageable_input(const Result& result) {
  constexpr double least_share = 0.01;
  const auto copies = std::ranges::find(result.ops, "Memcpy HtoD (Pageable -> Device)", &Op::name);
  if (copies == result.ops.end()) return std::nullopt;
  // mnist_mlp has a parameter for this, so there it is reported however little it costs.
  const bool has_switch = result.parameters.contains("pinned");
  const double copy_ns = per_step(result, static_cast<double>(copies->total_ns));
  const double step_ns = work_step_ns(result);
  if (!has_switch && copy_ns < least_share * step_ns) return std::nullopt;
  return Finding{
      "pageable_input",
      fmt::format("Input goes to the GPU from pageable memory: {} copies a step, taking {}. The "
                  "driver stages each through a buffer of its own, and the host waits for that.",
                  format_number(per_step(result, static_cast<double>(copies->count))),
                  format_duration(copy_ns)),
      has_switch
          ? "Use --set pinned=true."
          : "Copy from pinned memory: cudaMallocHost, or pin_memory=True with non_blocking=True.",
      copy_ns};
}

}  // namespace stepbench::rules
