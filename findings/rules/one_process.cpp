#include <optional>

#include <algorithm>
#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> one_process(const Result& result) {
  if (!has_design(result, "in_process")) return std::nullopt;
  const double allowance =
      std::ranges::max(result.comparisons, {}, &Comparison::layout_allowance).layout_allowance;
  return Finding{
      "one_process",
      "All arms ran in one process, where the place of their data in memory biases the ratio. " +
          (allowance > 0 ? "The interval allows " + format_percent(allowance) + " for that."
                         : "So a difference under 1% is not reported."),
      "Fresh processes settle a smaller difference: use bench compare, or name the arms as "
      "\"FILE.py:FUNCTION\"."};
}

}  // namespace stepbench::rules
