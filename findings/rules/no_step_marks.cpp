#include <fmt/format.h>

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "stepbench/findings/saved_evidence.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

Finding unmarked_trace(const Result& result) {
  const Imported& source = *result.source;
  Finding finding{"no_step_marks", "The trace marks no steps, so all of it is taken as one step.",
                  "If it holds several, mark them: torch.profiler's step(), "
                  "tf.profiler.experimental.Trace or jax.profiler.StepTraceAnnotation."};
  if (source.format == "tf1_timeline") {
    finding.remedy =
        "A timeline is one Session.run, from its first op to its last. Give your own timing of the "
        "call with --wall, to see what it misses.";
  }
  if (source.format == "nsys" || source.format == "rocprofv3") {
    finding.remedy = "Put an NVTX or ROCTX range around each step, and name it with --step.";
  }
  if (source.format == "record") {
    finding.remedy = "Mark each step with an ITT task or an NVTX range, and name it with --step.";
  }
  if (!source.suggested_steps.empty()) finding.remedy = "If one of these ranges is the step, use";
  for (const RepeatingRange& range : source.suggested_steps) {
    finding.remedy += fmt::format(
        " --step {} ({} × {}){}", shell_quoted(range.name), format_count(range.count),
        format_duration(static_cast<double>(range.total_ns) / static_cast<double>(range.count)),
        &range == &source.suggested_steps.back() ? "." : ",");
  }
  return finding;
}

}  // namespace

std::optional<Finding> no_step_marks(const Result& result) {
  if (lacks_step_marks(result)) return unmarked_trace(result);
  std::set<std::string> unmarked;
  for_each_saved_pair(result, [&](const Result& before, const Result& after) {
    for (const Result* side : {&before, &after}) {
      if (lacks_step_marks(*side)) unmarked.insert(own_name(*side));
    }
  });
  return caveat(result, "no_step_marks", "With no step marks, a whole trace counts as one step",
                unmarked, "Name the range that is a step with --step.");
}

}  // namespace stepbench::rules
