#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> periodic_cost(const Result& result) {
  const auto finding_in = [](const Result& run, const std::string& who) -> std::optional<Finding> {
    if (run.periodic_costs.empty() || run.stats.n == 0) return std::nullopt;
    const PeriodicCost& cost = run.periodic_costs.front();
    const double share = cost.per_call_ns() / run.stats.mean_ns;
    if (share < 0.05) return std::nullopt;
    return Finding{"periodic_cost",
                   fmt::format("{} takes {}. That is {} of the mean, and the median hides it.", who,
                               describe(cost), format_percent(std::min(share, 1.0))),
                   "Plan by the mean. Look for gradient accumulation, logging, a checkpoint, "
                   "garbage collection or the end of an epoch with that period.",
                   cost.per_call_ns()};
  };
  std::optional<Finding> largest = finding_in(result, "The step");
  for (const Result& arm : result.arms) {
    const auto finding = finding_in(arm, arm.name);
    if (finding && (!largest || finding->stake_ns > largest->stake_ns)) largest = finding;
  }
  return largest;
}

}  // namespace stepbench::rules
