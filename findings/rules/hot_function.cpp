#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> hot_function(const Result& result) {
  return worst_op(result, [](const OpAnalysis& op, double step_ns) -> std::optional<Finding> {
    if (!op.hotspots || op.hotspots->samples < 50) return {};
    const HotFunction& top = op.hotspots->functions.front();
    if (top.share * op.share < 0.25 || top.library.empty()) return {};
    const bool named = !top.name.starts_with('[');
    const char* remedy =
        named ? "Speed that up or call it less. The flame graph shows its callers."
        : top.name == "[kernel]"
            ? "Look for page faults (--collect memory-access) and system calls."
        : top.name == "[generated code]"
            ? "Have its compiler write a perf map to name it; for oneDNN, set ONEDNN_JIT_PROFILE=2."
            : "That code has no symbols. Install its debug file, or use an unstripped build.";
    return Finding{"hot_function",
                   fmt::format("{} of the CPU time of {} is in {}.", format_percent(top.share),
                               op.name, named ? top.name + " (" + top.library + ")" : top.name),
                   remedy, step_ns * top.share};
  });
}

}  // namespace stepbench::rules
