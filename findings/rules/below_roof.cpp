#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> below_roof(const Result& result) {
  if (result.collected && result.collected->tracing_causes_faults) return {};
  return worst_op(result, [](const OpAnalysis& op, double step_ns) -> std::optional<Finding> {
    if (!op.hpc || op.share < 0.15) return {};
    const OpRoofline& line = *op.hpc;
    const bool memory = line.bound == "memory";
    if (line.share_of_roof < 0.25) {
      return Finding{
          "below_roof",
          fmt::format("{} reaches {} of this machine's peak {}.", op.name,
                      format_percent(line.share_of_roof),
                      memory ? "memory bandwidth" : "compute rate"),
          std::string{"Neither arithmetic nor bandwidth limits it yet. Try larger calls, or see "} +
              (op.hotspots ? "its hot spots." : "what it does with --collect hotspots."),
          step_ns * (1 - line.share_of_roof)};
    }
    if (!memory) return {};
    return Finding{
        "memory_bound",
        fmt::format("{} is memory-bound: it moves {}/s, {} of this machine's peak.", op.name,
                    format_bytes(line.bytes_per_second), format_percent(line.share_of_roof)),
        "Move fewer bytes: fuse it with its neighbours, or use a narrower type.",
        step_ns * std::max(1 - line.share_of_roof, 0.0)};
  });
}

}  // namespace stepbench::rules
