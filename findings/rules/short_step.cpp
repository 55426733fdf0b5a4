#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> short_step(const Result& result) {
  if (!result.machine || result.stats.n == 0 || result.calls_per_sample > 1) return std::nullopt;
  // Only a plain run can batch its calls.
  if (result.kind != "run" || is_loop_window(result)) return std::nullopt;
  const auto clock_ns = static_cast<double>(result.machine->clock_cost_ns);
  if (result.stats.median_ns >= 50 * clock_ns) return std::nullopt;
  return Finding{
      "short_step",
      fmt::format("Reading the clock takes about {}, and that is part of each sample of {}.",
                  format_duration(clock_ns), format_duration(result.stats.median_ns)),
      text_of(result.settings, "cold_cache") == "true"
          ? "Calls with a cold cache cannot be batched; measure a larger piece of work."
          : "Have calls batched: use --iters auto after a warm-up, or --calls-per-sample 1000.",
      std::min(clock_ns, result.stats.median_ns)};
}

}  // namespace stepbench::rules
