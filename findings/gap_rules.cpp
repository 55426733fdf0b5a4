#include <fmt/format.h>

#include "stepbench/findings/rules.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> blocked(const Result& result) {
  const double share = share_of(result.ledger_ns, Category::wait);
  if (share < 0.1) return std::nullopt;
  const double wait_ns = row_per_step_ns(result, Category::wait);
  return Finding{
      "blocked",
      fmt::format("For {} of the step ({}) its thread is blocked, and no traced work runs.",
                  format_percent(share), format_duration(wait_ns)),
      "Look for a sleep, a lock or I/O. If another thread does the work, put spans there.",
      wait_ns};
}

std::optional<Finding> unattributed(const Result& result) {
  const double share = share_of(result.ledger_ns, Category::unattributed);
  const double gap_ns = row_per_step_ns(result, Category::unattributed);
  if (share < 0.1 || gap_ns < 1000) return std::nullopt;
  return Finding{"unattributed",
                 fmt::format("No event covers {} of the step ({}).", format_percent(share),
                             format_duration(gap_ns)),
                 result.sampling || result.kind != "run"
                     ? "Put a span around each part of the step, to see which it is."
                     : "Put a span around each part of the step, or run with --sample.",
                 gap_ns};
}

}  // namespace stepbench::rules
