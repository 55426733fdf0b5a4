#include "stepbench/ledger/steps_apart.hpp"

#include <algorithm>
#include <vector>

#include "stepbench/ledger/op_table.hpp"

namespace stepbench {

void explain_steps_apart(const TraceIndex& index, Result& result) {
  for (StepApart& apart : result.set_apart) {
    std::vector<Step> pieces = index.trace().steps;
    std::erase_if(pieces, [&](const Step& step) { return step.index != apart.index; });
    std::vector<Op> ops = op_table(index, pieces);
    std::erase_if(ops, [&](const Op& op) {
      const auto total_ns = static_cast<double>(op.total_ns);
      return op.background || total_ns > apart.wall_ns ||
             2 * total_ns < apart.wall_ns - apart.usual_ns;
    });
    if (!ops.empty()) apart.op = std::ranges::max(ops, {}, &Op::total_ns).name;
    for (CompilingStep& step : result.compiles) {
      if (step.index == apart.index) step.phase = "set-apart";
    }
  }
}

}  // namespace stepbench
