#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> page_faults(const Result& result) {
  constexpr double least_fault_ns = 250;
  return worst_op(result, [&](const OpAnalysis& op, double step_ns) -> std::optional<Finding> {
    if (!op.memory_access || result.collected->tracing_causes_faults) return {};
    const double faults =
        op.memory_access->page_faults.value_or(0) / static_cast<double>(result.collected->steps);
    if (faults * least_fault_ns < 0.03 * step_ns) return {};
    return Finding{
        "page_faults",
        fmt::format("{} takes {} page faults a step.", op.name, format_number(faults)),
        "It touches fresh memory each time. Reuse its buffers, or have malloc keep them: "
        "MALLOC_MMAP_THRESHOLD_ and MALLOC_TRIM_THRESHOLD_.",
        std::min(faults * least_fault_ns, step_ns)};
  });
}

}  // namespace stepbench::rules
