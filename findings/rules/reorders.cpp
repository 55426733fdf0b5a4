#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> reorders(const Result& result) {
  const auto op = std::ranges::find(result.ops, "reorder", &Op::name);
  if (op == result.ops.end() || op->category != Category::transfer) return {};
  const double share = part_of(op->self_ns, total_ns(result.ledger_ns));
  if (share < 0.01) return {};
  return Finding{
      "reorders",
      fmt::format("oneDNN spends {} of the step converting between memory layouts, in {} "
                  "reorders a step.",
                  format_percent(share),
                  format_number(per_step(result, static_cast<double>(op->count)))),
      "Keep tensors in the layout that it computes in: memory_format=torch.channels_last, "
      "or NHWC. For inference, freeze the model so that weights are converted once.",
      per_step(result, static_cast<double>(op->self_ns))};
}

}  // namespace stepbench::rules
