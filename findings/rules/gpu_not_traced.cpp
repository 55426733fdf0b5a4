#include <fmt/format.h>

#include <optional>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

std::optional<Finding> gpu_not_traced(const Result& result) {
  if (!result.gpu || result.gpu->fix.empty()) return std::nullopt;
  return Finding{"gpu_not_traced",
                 fmt::format("The GPU's time was not measured: {}. The step times hold, but the "
                             "ledger shows only the host, which may be waiting for the GPU.",
                             result.gpu->not_traced),
                 result.gpu->fix, result.stats.median_ns};
}

}  // namespace stepbench::rules
