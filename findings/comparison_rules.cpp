#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stepbench/findings/rules.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

bool has_design(const Result& result, std::string_view design) {
  return !result.comparisons.empty() && result.comparisons.front().design == design;
}

}  // namespace

std::optional<Finding> single_runs(const Result& result) {
  const auto single = [](const Result& arm) { return arm.stats.ci_scope == "run"; };
  if (!has_design(result, "saved") || std::ranges::none_of(result.arms, single))
    return std::nullopt;
  const Comparison& comparison = result.comparisons.front();
  if (!comparison.ratio_ci) return std::nullopt;
  return Finding{
      "single_runs",
      fmt::format("Single runs cannot settle a small difference: the same code moves from run to "
                  "run. The interval allows {} for that, by assumption.",
                  format_percent(comparison.ratio_ci->high / comparison.ratio - 1)),
      "Run both sides together, with bench compare --vary program=OLD,NEW, or measure each "
      "with --processes 10."};
}

std::optional<Finding> one_process(const Result& result) {
  if (!has_design(result, "in_process")) return std::nullopt;
  return Finding{
      "one_process",
      "All arms ran in one process. Where their code and data happen to lie in memory biases "
      "the ratio, and the interval cannot show that.",
      "Confirm a small difference in fresh processes, with bench compare."};
}

std::optional<Finding> few_processes(const Result& result) {
  if (!has_design(result, "processes") || !result.complete) return std::nullopt;
  const std::int64_t processes = result.comparisons.front().processes;
  if (processes >= 10) return std::nullopt;
  return Finding{
      "few_processes",
      fmt::format("Only {} processes ran, so the interval is wide. Ten are the aim.", processes),
      "Allow a larger --budget."};
}

std::optional<Finding> mean_disagrees(const Result& result) {
  for (const Comparison& comparison : result.comparisons) {
    const double gap = std::abs(std::log(comparison.mean_ratio / comparison.ratio));
    if (comparison.statistic != "median" || gap < 0.1) continue;
    return Finding{
        "mean_disagrees",
        fmt::format("For {}, the means are in the ratio {:.3f} and the medians {:.3f}: one arm "
                    "has slow steps now and then.",
                    result.arms[comparison.second].name, comparison.mean_ratio, comparison.ratio),
        comparison.design == "saved" ? "If throughput is what matters, go by the means."
                                     : "If throughput is what matters, use --statistic mean.",
        gap * result.arms[comparison.first].stats.mean_ns};
  }
  return std::nullopt;
}

}  // namespace stepbench::rules
