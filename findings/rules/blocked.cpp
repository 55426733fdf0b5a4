#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> blocked(const Result& result) {
  const double share = share_of(result.ledger_ns, Category::wait);
  if (share < 0.1 || is_whole_program(result)) return std::nullopt;
  const double wait_ns = row_per_step_ns(result, Category::wait);
  return Finding{
      "blocked",
      fmt::format("For {} of the step ({}) its thread is blocked, and no traced work runs.",
                  format_percent(share), format_duration(wait_ns)),
      from_other_profiler(result)
          ? "Look for a sleep, a lock, I/O or a wait for work that was not traced."
          : "Look for a sleep, a lock or I/O. If another thread does the work, put spans there.",
      wait_ns};
}

}  // namespace stepbench::rules
