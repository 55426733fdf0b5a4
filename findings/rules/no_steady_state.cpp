#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

const char* how_to_warm_up_longer(const Result& result) {
  if (result.kind == "stats") return "Record a longer series.";
  if (from_other_profiler(result)) return "Start the profiler later in the run.";
  if (is_loop_window(result))
    return "Let the loop run for longer, and open the window at a later step.";
  return text_of(result.settings, "warmup") == "auto" ? "Allow a longer warm-up with --max-warmup."
                                                      : "Warm up for longer, or use --warmup auto.";
}

const char* how_to_stop_growth(const Result& result) {
  if (result.kind == "stats" || result.source || is_loop_window(result)) {
    return "Look for state that grows from step to step, such as a key-value cache, or for a leak "
           "or thermal throttling. To time the step at one size, run it under stepbench with an "
           "untimed reset hook that restores the state.";
  }
  return "If state grows from step to step, such as a key-value cache, restore it in the untimed "
         "reset hook: reset= in Python, Workload::reset() in C++. Otherwise look for a leak or "
         "thermal throttling.";
}

Finding upward_drift(const Result& result) {
  const double each_ns = *result.warmup.drift_ns;
  const double over_run_ns =
      each_ns * static_cast<double>(result.stats.n * result.calls_per_sample);
  return {"no_steady_state",
          fmt::format("The step time is drifting: it rises by {} with each call, which makes {} "
                      "({} of the median) over the measured steps. The figures depend on how many "
                      "steps ran.",
                      format_duration(each_ns), format_duration(over_run_ns),
                      format_percent(over_run_ns / std::max(result.stats.median_ns, 1e-3))),
          how_to_stop_growth(result), std::min(result.warmup.swing, 1.0) * result.stats.median_ns};
}

}  // namespace

std::optional<Finding> no_steady_state(const Result& result) {
  const Warmup& warmup = result.warmup;
  if (warmup.steady != false || warmup.steady_from) return std::nullopt;
  if (warmup.drift_ns > 0) return upward_drift(result);
  double size = warmup.swing;
  std::string course = "switches between levels";
  std::string remedy =
      "Look for other work on the machine, throttling, or phases in the workload. No one figure "
      "describes this step.";
  if (warmup.shape == "falling") {
    course = "is still falling";
    size /= 1 + size;  // as a share of the earlier time
    remedy = how_to_warm_up_longer(result);
  } else if (warmup.shape == "rising") {
    course = "rose during the run";
    remedy = "Look for other work that started on the machine, throttling, or state that grows.";
  }
  const std::string rate = warmup.drift_ns ? fmt::format(" so far, and now by {} a call",
                                                         format_duration(-*warmup.drift_ns))
                                           : "";
  return Finding{"no_steady_state",
                 fmt::format("There is no steady state: the step time {}, by {}{}.", course,
                             format_percent(size), rate),
                 remedy, warmup.swing * result.stats.median_ns};
}

}  // namespace stepbench::rules
