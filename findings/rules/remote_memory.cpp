#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> remote_memory(const Result& result) {
  return worst_op(result, [](const OpAnalysis& op, double) -> std::optional<Finding> {
    if (!op.memory_access || op.memory_access->local_memory_share.value_or(1) > 0.6) return {};
    return Finding{"remote_memory",
                   fmt::format("Only {} of the process's memory is on the NUMA node that runs {}.",
                               format_percent(*op.memory_access->local_memory_share), op.name),
                   "Keep both on one node: numactl --cpunodebind=0 --membind=0."};
  });
}

}  // namespace stepbench::rules
