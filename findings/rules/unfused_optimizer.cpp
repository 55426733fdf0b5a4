#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> unfused_optimizer(const Result& result) {
  constexpr std::string_view range = "Optimizer.step#";
  const auto phase = std::ranges::find(result.phases, "optimizer", &NamedTime::name);
  if (phase == result.phases.end() || phase->ns < 0.05 * work_step_ns(result)) return std::nullopt;
  std::string kind;
  for (const Op& op : result.ops) {
    if (op.name.starts_with("aten::_fused_") && op.name.ends_with('_')) return std::nullopt;
    if (op.name.starts_with("Torch-Compiled Region")) return std::nullopt;
    if (op.name.starts_with(range))
      kind = op.name.substr(range.size(), op.name.rfind('.') - range.size());
  }
  // Only these have a fused form.
  if (kind != "Adam" && kind != "AdamW" && kind != "SGD") return std::nullopt;
  return Finding{
      "unfused_optimizer",
      fmt::format("{} takes {} of the step ({}), with a separate op for each part of its update.",
                  kind, format_percent(phase->ns / work_step_ns(result)),
                  format_duration(phase->ns)),
      fmt::format("Pass fused=True to torch.optim.{}.", kind), phase->ns};
}

}  // namespace stepbench::rules
