#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> single_runs(const Result& result) {
  const auto single = [](const Result& arm) { return arm.stats.ci_scope == "run"; };
  if (!has_design(result, "saved") || std::ranges::none_of(result.arms, single))
    return std::nullopt;
  const Comparison& comparison = result.comparisons.front();
  if (!comparison.ratio_ci) return std::nullopt;
  return Finding{
      "single_runs",
      fmt::format("One run of each side cannot show a small difference, because the same code "
                  "varies from run "
                  "to run. The interval assumes {} for that.",
                  format_percent(comparison.ratio_ci->high / comparison.ratio - 1)),
      "Run both sides together, with bench compare --vary program=OLD,NEW, or measure each "
      "with --processes 10."};
}

}  // namespace stepbench::rules
