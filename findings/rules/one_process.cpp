#include <optional>

#include "stepbench/findings/evidence.hpp"

namespace stepbench::rules {

std::optional<Finding> one_process(const Result& result) {
  if (!has_design(result, "in_process")) return std::nullopt;
  return Finding{
      "one_process",
      "All arms ran in one process. Where their code and data happen to lie in memory biases "
      "the ratio, and the interval cannot show that.",
      "Confirm a small difference in fresh processes, with bench compare."};
}

}  // namespace stepbench::rules
