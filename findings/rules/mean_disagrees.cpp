#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

std::optional<Finding> mean_disagrees(const Result& result) {
  for (const Comparison& comparison : result.comparisons) {
    const double gap = std::abs(std::log(comparison.mean_ratio / comparison.ratio));
    if (comparison.statistic != "median" || std::isnan(gap) || gap < 0.1) continue;
    if (!comparison.obstacle.empty()) continue;
    return Finding{
        "mean_disagrees",
        fmt::format("For {}, the means are in the ratio {:.3f} and the medians {:.3f}: one arm "
                    "has slow steps now and then.",
                    result.arms[comparison.second].name, comparison.mean_ratio, comparison.ratio),
        "If throughput is what matters, use --statistic mean.",
        gap * result.arms[comparison.first].stats.mean_ns};
  }
  return std::nullopt;
}

}  // namespace stepbench::rules
