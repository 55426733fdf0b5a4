#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/result.hpp"

namespace stepbench::rules {

std::optional<Finding> outputs_differ(const Result& result) {
  std::optional<Finding> finding;
  for (const Comparison& comparison : result.comparisons) {
    if (comparison.outputs != "differ" && comparison.outputs != "nan") continue;
    const Result& first = result.arms.at(comparison.first);
    const Result& second = result.arms.at(comparison.second);
    if (!finding) {
      finding = {"outputs_differ", "The arms do not compute the same thing.",
                 "Fix that before you trust the verdict. If they are meant to differ, as with "
                 "another batch size or other random weights, ignore this."};
    }
    finding->message +=
        fmt::format(" {} against {}: {}.", second.name, first.name, comparison.outputs_detail);
    finding->stake_ns = std::max({finding->stake_ns, first.stats.mean_ns, second.stats.mean_ns});
  }
  return finding;
}

}  // namespace stepbench::rules
