#include <fmt/format.h>

#include "stepbench/findings/rules.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

bool automatic_warmup(const Result& result) { return text_of(result.settings, "warmup") == "auto"; }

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
    remedy = result.kind == "stats"     ? "Record a longer series."
             : automatic_warmup(result) ? "Allow a longer warm-up with --max-warmup."
                                        : "Warm up for longer, or use --warmup auto.";
  } else if (warmup.shape == "rising") {
    course = "is rising";
    remedy = "Look for state that grows from step to step, a leak, or thermal throttling.";
  }
  return Finding{"no_steady_state",
                 fmt::format("There is no steady state: the step time {}, by {}.", course,
                             format_percent(warmup.swing)),
                 remedy, warmup.swing * result.stats.median_ns};
}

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
      fmt::format("Use --warmup {}{}.", enough,
                  automatic_warmup(result) ? "" : ", or --warmup auto"),
      warmup.swing * result.stats.median_ns};
}

std::optional<Finding> slow_first_call(const Result& result) {
  if (!result.first_call || result.first_call->over_median.value_or(0) < 10) return std::nullopt;
  const FirstCall& first = *result.first_call;
  const double extra_ns = first.wall_ns - result.stats.median_ns;
  if (extra_ns < 1e6) return std::nullopt;
  return Finding{
      "slow_first_call",
      fmt::format("The first call took {}, {:.0f}× the median{}{}.", format_duration(first.wall_ns),
                  *first.over_median, first.causes.empty() ? "" : ": ", join(first.causes, ", ")),
      "Where the first answer matters, make one call at start-up.",
      extra_ns / static_cast<double>(result.warmup.calls + result.stats.n)};
}

}  // namespace stepbench::rules
