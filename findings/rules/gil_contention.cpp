#include <fmt/format.h>

#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> gil_contention(const Result& result) {
  const double wait_ns = result.thread_use ? result.thread_use->gil_wait_ns : 0;
  if (wait_ns <= 0.03 * work_step_ns(result)) return std::nullopt;
  return Finding{
      "gil_contention",
      fmt::format("For {} of the step ({}) its thread waits for Python's GIL while another thread "
                  "holds it. Each op that lets go of the GIL must wait to get it back.",
                  format_percent(wait_ns / work_step_ns(result)), format_duration(wait_ns)),
      "Move that thread's Python work, such as logging or preparing data, into a process, or do "
      "less of it. sys.setswitchinterval(0.0005) shortens each wait.",
      wait_ns};
}

}  // namespace stepbench::rules
