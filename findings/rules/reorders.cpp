#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> reorders(const Result& result) {
  const auto op = std::ranges::find(result.ops, "reorder", &Op::name);
  if (op == result.ops.end() || op->category != Category::transfer) return {};
  const double share = op->step_ns / work_step_ns(result);
  if (!(share >= 0.01)) return {};
  return Finding{
      "reorders",
      fmt::format("oneDNN spends {} of the step converting between memory layouts, in {} "
                  "reorders a step.",
                  format_percent(share),
                  format_number(per_step(result, static_cast<double>(op->count)))),
      "Keep tensors in the layout that it computes in: memory_format=torch.channels_last, "
      "or NHWC. For inference, freeze the model so that weights are converted once.",
      op->step_ns};
}

}  // namespace stepbench::rules
