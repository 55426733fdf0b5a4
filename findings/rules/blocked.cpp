#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> blocked(const Result& result) {
  const double share = row_share(result, Category::wait);
  if (share < 0.1 || is_whole_program(result)) return std::nullopt;
  const double wait_ns = share * work_step_ns(result);
  // `gil_contention` names that cause.
  if (result.thread_use && result.thread_use->gil_wait_ns > 0.7 * wait_ns) return std::nullopt;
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
