#include <fmt/format.h>

#include <optional>
#include <string>

#include "stepbench/result/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> step_set_apart(const Result& result) {
  if (result.set_apart.empty()) return std::nullopt;
  std::string message;
  double excess_ns = 0;
  for (const StepApart& step : result.set_apart) {
    message += fmt::format("Step {} took {}{}, where the others take {}. ", step.index,
                           format_duration(step.wall_ns),
                           step.op.empty() ? "" : fmt::format(", most of it in '{}'", step.op),
                           format_duration(step.usual_ns));
    excess_ns += step.wall_ns - step.usual_ns;
  }
  message +=
      "No other step that was timed is like it, so it is left out of the step time, the "
      "throughput and the ledger.";
  return Finding{
      "step_set_apart", message,
      fmt::format("If it is an evaluation or a checkpoint, put it between pause() and resume(). If "
                  "it comes every N steps, it adds {} / N to the mean; a window that holds it "
                  "twice counts it.",
                  format_duration(excess_ns))};
}

}  // namespace stepbench::rules
