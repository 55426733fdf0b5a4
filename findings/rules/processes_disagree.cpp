#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> processes_disagree(const Result& result) {
  constexpr double far_apart = 1.5;
  if (result.processes.size() < 2 || !result.settings.contains("processes")) return std::nullopt;
  const double first_ns = result.processes.front().median_ns;
  const auto [fastest, slowest] =
      std::ranges::minmax(std::span{result.processes}.subspan(1), {}, &ProcessSummary::median_ns);
  if (first_ns * far_apart > fastest.median_ns && first_ns < slowest.median_ns * far_apart)
    return std::nullopt;
  return Finding{
      "processes_disagree",
      fmt::format("The step took {} in the first process, and {} to {} in the fresh ones.",
                  format_duration(first_ns), format_duration(fastest.median_ns),
                  format_duration(slowest.median_ns)),
      "They may not be doing the same work. Put all of the set-up, such as thread settings, in the "
      "workload's set-up function, which runs in every process.",
      std::abs(first_ns - result.stats.median_ns)};
}

}  // namespace stepbench::rules
