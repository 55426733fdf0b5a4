#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> passes_differ(const Result& result) {
  const auto& pass = result.traced_pass;
  if (!pass || result.stats.n == 0) return std::nullopt;
  const double stall_ns = (pass->max_ns - pass->median_ns) / static_cast<double>(pass->steps);
  if (stall_ns > 0.25 * pass->median_ns &&
      pass->max_ns >
          5 * result.stats.max_ns * std::max(pass->median_ns / result.stats.median_ns, 1.0)) {
    return Finding{
        "passes_differ",
        fmt::format(
            "One traced step took {}, and no measured step took over {}. If that cost comes "
            "again, as a checkpoint does, the mean is too low and the throughput too high.",
            format_duration(pass->max_ns), format_duration(result.stats.max_ns)),
        "Measure enough steps to meet it three times, with --iters.", stall_ns};
  }
  const double ratio = pass->work_ratio.value_or(1);
  if (std::abs(std::log(ratio)) < std::log(1.25)) return std::nullopt;
  return Finding{
      "passes_differ",
      fmt::format(
          "The traced pass saw other work than the measured steps: tracing aside, its steps "
          "took {:.2f}× as long. The batches differ in size, the step's state grew, or the "
          "machine's speed changed. The ops are those of the later steps.",
          ratio),
      "Shuffle batches that are sorted by length, or measure a whole epoch with --iters. Give a "
      "step whose state grows a reset hook.",
      std::abs(ratio - 1) * result.stats.median_ns / std::max(ratio, 1.0)};
}

}  // namespace stepbench::rules
