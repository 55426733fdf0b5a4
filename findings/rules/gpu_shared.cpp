#include "stepbench/result/result.hpp"

namespace stepbench::rules {

std::optional<Finding> gpu_shared(const Result& result) {
  if (!result.gpu || !result.gpu->shared || result.gpu->waited_for != "device") return std::nullopt;
  return Finding{"gpu_shared",
                 "Other threads or queries used the GPU too, and the step's streams could not be "
                 "told from theirs. So each step's time includes the wait for their work.",
                 "Call stepbench's use_stream in the step for each stream that it uses.",
                 result.stats.median_ns};
}

}  // namespace stepbench::rules
