#include <optional>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

std::optional<Finding> debug_build(const Result& result) {
  if (!result.machine || result.machine->optimized) return std::nullopt;
  return Finding{"debug_build",
                 "The workload or stepbench was built without optimisation, or with a sanitizer.",
                 "Build with -DCMAKE_BUILD_TYPE=Release, or -O2.", result.stats.median_ns};
}

}  // namespace stepbench::rules
