#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

const char* unattributed_remedy(const Result& result) {
  if (from_other_profiler(result)) {
    return result.source->format == "kineto" && !result.ledger_ns[Category::python]
               ? "The largest gaps and their neighbours show where it is. Record with "
                 "with_stack=True to see the Python that runs there."
               : "The largest gaps and their neighbours show where it is.";
  }
  return result.sampling || result.source
             ? "Put a span around each part of the step, to see which it is."
             : "Put a span around each part of the step, or run with --sample.";
}

}  // namespace

std::optional<Finding> unattributed(const Result& result) {
  const double share = row_share(result, Category::unattributed);
  const double gap_ns = row_per_step_ns(result, Category::unattributed);
  if (share < 0.1 || gap_ns < 1000) return std::nullopt;
  // Time that only --wall adds has a finding of its own, `outside_timeline`.
  const Ns outside_ns = result.source ? result.source->outside_timeline_ns.value_or(0) : 0;
  if (outside_ns > 0 &&
      gap_ns - per_step(result, static_cast<double>(outside_ns)) < 0.1 * work_step_ns(result)) {
    return std::nullopt;
  }
  return Finding{"unattributed",
                 fmt::format("No event covers {} of the step ({}).", format_percent(share),
                             format_duration(gap_ns)),
                 unattributed_remedy(result), gap_ns};
}

}  // namespace stepbench::rules
