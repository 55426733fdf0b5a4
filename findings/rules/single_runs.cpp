#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> single_runs(const Result& result) {
  const auto single = [](const Result& arm) { return arm.stats.ci_scope == "run"; };
  if (!has_design(result, "saved")) return std::nullopt;
  const auto found = std::ranges::find_if(result.comparisons, [&](const Comparison& pair) {
    return pair.ratio_ci &&
           (single(result.arms.at(pair.first)) || single(result.arms.at(pair.second)));
  });
  if (found == result.comparisons.end()) return std::nullopt;
  const Comparison& comparison = *found;
  return Finding{
      "single_runs",
      fmt::format("One run of each side cannot show a small difference, because the same code "
                  "varies from run "
                  "to run. The interval assumes {} for that.",
                  format_percent(std::min(comparison.ratio_ci->high / comparison.ratio,
                                          comparison.ratio / comparison.ratio_ci->low) -
                                 1)),
      "Run both sides together, with bench compare --vary program=OLD,NEW, or measure each "
      "with --processes 10."};
}

}  // namespace stepbench::rules
