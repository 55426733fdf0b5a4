#include <fmt/format.h>

#include <optional>
#include <string>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

const char* how_to_warm_up_longer(const Result& result) {
  if (result.kind == "stats") return "Record a longer series.";
  if (from_other_profiler(result)) return "Start the profiler later in the run.";
  if (is_loop_window(result)) return "Open the window at a later step.";
  return text_of(result.settings, "warmup") == "auto" ? "Allow a longer warm-up with --max-warmup."
                                                      : "Warm up for longer, or use --warmup auto.";
}

}  // namespace

std::optional<Finding> no_steady_state(const Result& result) {
  const Warmup& warmup = result.warmup;
  if (warmup.steady != false || warmup.steady_from) return std::nullopt;
  std::string course = "keeps switching between levels";
  std::string remedy =
      "Look for other work on the machine, throttling, or phases in the workload. No one figure "
      "describes this step.";
  if (warmup.shape == "falling") {
    course = "is still falling";
    remedy = how_to_warm_up_longer(result);
  } else if (warmup.shape == "rising") {
    course = "is rising";
    remedy = "Look for state that grows from step to step, a leak, or thermal throttling.";
  }
  return Finding{"no_steady_state",
                 fmt::format("There is no steady state: the step time {}, by {}.", course,
                             format_percent(warmup.swing)),
                 remedy, warmup.swing * result.stats.median_ns};
}

}  // namespace stepbench::rules
