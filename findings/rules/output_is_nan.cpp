#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

std::optional<Finding> output_is_nan(const Result& result) {
  const auto found = std::ranges::find(result.comparisons, "both_nan", &Comparison::outputs);
  if (found == result.comparisons.end()) return std::nullopt;
  return Finding{"output_is_nan", fmt::format("In both arms, {}.", found->outputs_detail),
                 "Arithmetic on NaN can take another time than real work. Check the inputs and the "
                 "learning rate.",
                 result.arms.at(found->first).stats.mean_ns};
}

}  // namespace stepbench::rules
