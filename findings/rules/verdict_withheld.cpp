#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

std::optional<Finding> verdict_withheld(const Result& result) {
  for (const Comparison& comparison : result.comparisons) {
    if (comparison.obstacle.empty() || comparison.design == "saved" ||
        comparison.outputs == "nan" || (result.suite && std::isnan(comparison.ratio)))
      continue;
    const Result& arm = result.arms.at(comparison.second);
    return Finding{
        "verdict_withheld",
        fmt::format("There is no verdict on {}, since {}.", arm.name, comparison.obstacle),
        "Allow a larger --budget. If a step's state grows, give it a reset hook.",
        arm.stats.mean_ns};
  }
  return std::nullopt;
}

}  // namespace stepbench::rules
