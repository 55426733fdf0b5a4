#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

std::string how_to_warm_up_for(const Result& result, std::int64_t calls) {
  if (from_other_profiler(result)) return fmt::format("Start the profiler {} steps later.", calls);
  // A loop's step time comes from the steps just before its window.
  if (is_loop_window(result)) {
    return fmt::format("Open the window at step {} or later.", calls + result.stats.n + 1);
  }
  return fmt::format("Use --warmup {}{}.", calls,
                     text_of(result.settings, "warmup") == "auto" ? "" : ", or --warmup auto");
}

}  // namespace

std::optional<Finding> warmup_too_short(const Result& result) {
  const Warmup& warmup = result.warmup;
  if (warmup.steady != false || !warmup.steady_from) return std::nullopt;
  const std::int64_t enough = *warmup.steady_from + *warmup.steady_from / 4 + 1;
  return Finding{
      "warmup_too_short",
      fmt::format("The step settled only at call {}, after a warm-up of {}. That moves the "
                  "figures by {}.",
                  format_count(*warmup.steady_from), format_count(warmup.calls),
                  format_percent(warmup.swing)),
      how_to_warm_up_for(result, enough), warmup.swing * result.stats.median_ns};
}

}  // namespace stepbench::rules
