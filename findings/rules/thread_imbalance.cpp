#include <fmt/format.h>

#include <optional>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> thread_imbalance(const Result& result) {
  return worst_op(result, [&](const OpAnalysis& op, double step_ns) -> std::optional<Finding> {
    if (!shares_work_out(op) || op.threading->imbalance.value_or(0) < uneven ||
        op.threading->cores > 0.8 * cpus_of(result) || op.name == outside_ops) {
      return {};
    }
    const double imbalance = *op.threading->imbalance;
    return Finding{"thread_imbalance",
                   fmt::format("In a call of {}, the busiest of {:.1f} threads works {} more than "
                               "their mean.",
                               op.name, op.threading->threads, format_percent(imbalance)),
                   "Split the work into smaller or more even parts, or run it on one thread.",
                   step_ns * imbalance / (1 + imbalance)};
  });
}

}  // namespace stepbench::rules
