#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "stepbench/findings/evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

// Without a warm-up, the first step is expected to compile.
bool is_first_call(const Result& result, const CompilingStep& step) {
  if (result.warmup.calls > 0) return false;
  // Another profiler's steps may be numbered from anywhere.
  if (result.source && !result.traced_pass && !result.steps.empty()) {
    return step.index == result.steps.front().index;
  }
  return step.index == 0 && (step.phase == "measured" || is_loop_window(result));
}

}  // namespace

std::optional<Finding> recompilation(const Result& result) {
  std::vector<CompilingStep> late = result.compiles;
  std::erase_if(late, [&](const CompilingStep& step) {
    return step.phase == "warmup" || is_first_call(result, step);
  });
  // model.predict traces its input pipeline on every call, and `overhead_bound` has the remedy.
  if (late.empty() || calls_keras_predict(result)) return std::nullopt;
  double compile_ns = 0;
  for (const CompilingStep& step : late) compile_ns += static_cast<double>(step.compile_ns);
  const std::int64_t steps = result.stats.n + (result.traced_pass ? result.traced_pass->steps : 0);
  const double stake_ns =
      compile_ns / static_cast<double>(std::max<std::int64_t>(steps, 1) * result.calls_per_sample);
  if (compile_ns < 1e6 && stake_ns <= 0.01 * result.stats.mean_ns) return std::nullopt;
  const CompilingStep& first = late.front();
  return Finding{
      "recompilation",
      fmt::format(
          "Compiling took {} after the warm-up, in {} step{}. The first was {} step {} ({}).",
          format_duration(compile_ns), format_count(std::ssize(late)), late.size() == 1 ? "" : "s",
          first.phase, first.index, first.name),
      "A new shape, dtype or Python argument makes a function compile again. Pad batches to fixed "
      "shapes or drop the last one, pass tensors instead of Python numbers, or run every case "
      "during the warm-up.",
      stake_ns};
}

}  // namespace stepbench::rules
