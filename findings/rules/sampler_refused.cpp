#include <fmt/format.h>

#include <optional>

#include "stepbench/result/step_shares.hpp"

namespace stepbench::rules {

std::optional<Finding> sampler_refused(const Result& result) {
  if (!result.sampling || result.sampling->refused.empty()) return std::nullopt;
  return Finding{
      "sampler_refused",
      fmt::format("The kernel refused perf events ({}), so time outside ops stays unattributed.",
                  result.sampling->refused),
      "Set the sysctl kernel.perf_event_paranoid to 2 or less. In a container, allow "
      "perf_event_open, as Docker's --cap-add PERFMON does.",
      row_per_step_ns(result, Category::unattributed)};
}

}  // namespace stepbench::rules
