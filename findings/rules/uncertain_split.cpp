#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> uncertain_split(const Result& result) {
  const BreakdownBasis& basis = result.breakdown_basis;
  if (!basis.uncertain || !basis.replay_error) return std::nullopt;
  // A step that is all in spans, with no profiler's ops inside them, owes nothing to the replay.
  double in_spans = 0;
  for (const Category row : basis.measured_rows) in_spans += row_share(result, row);
  const bool no_ops =
      basis.uncalibrated.empty() &&
      std::ranges::all_of(basis.removed, [](const auto& cost) { return cost.events == 0; });
  if (no_ops && in_spans > 0.9) return std::nullopt;
  const double error = *basis.replay_error;
  return Finding{
      "uncertain_split",
      fmt::format("The split of the step into rows is uncertain. Without the tracers' cost, the "
                  "traced steps are {} {} than the measured ones: {}.",
                  format_percent(std::abs(error)), error > 0 ? "longer" : "shorter", basis.reason),
      "The step time and the time of your own spans are measured, and hold. For firmer rows, put "
      "spans around the parts of the step, or measure more steps on a quiet machine."};
}

}  // namespace stepbench::rules
