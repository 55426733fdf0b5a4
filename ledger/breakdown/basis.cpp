#include "stepbench/ledger/breakdown/basis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::breakdown {
namespace {

std::string why_uncertain(const ReplayedSteps& steps, const Cells& fitted, const Result& result,
                          const BreakdownBasis& basis) {
  const double excess_ns = *basis.replayed_ns - served_ns(result);
  const auto explains = [&](const char* what, auto accept) -> std::string {
    const double replayed_ns = sum_of(steps.replayed, accept);
    const double measured_ns = sum_of(fitted, accept);
    if ((replayed_ns - measured_ns) / excess_ns < 0.5) return "";
    return fmt::format("{} took {} in the traced steps and {} in the measured ones", what,
                       format_duration(replayed_ns), format_duration(measured_ns));
  };
  const auto is_input = [](const Cell& cell) { return cell.row == Category::input; };
  const auto is_preempted = [](const Cell& cell) { return cell.state == CpuState::preempted; };
  for (std::string reason :
       {explains("input", is_input), explains("waiting for a CPU", is_preempted)}) {
    if (!reason.empty()) return reason;
  }
  if (result.traced_pass->work_ratio)
    return "the traced steps did other work than the measured ones";
  if (result.latency && result.latency->scenario != "single")
    return "the traced queries ran one at a time, and the measured ones under load";
  if (excess_ns > 0 && !basis.uncalibrated.empty())
    return fmt::format("the cost of {} is not calibrated", join(basis.uncalibrated, " and "));
  if (std::abs(result.stats.mean_ns - result.stats.median_ns) > std::abs(excess_ns) / 2 &&
      excess_ns < 0)
    return "a few slow measured steps raise the mean, and the traced steps had none like them";
  double removed_ns = 0;
  for (const RemovedCost& cost : basis.removed) removed_ns += cost.step_ns;
  if (removed_ns < std::abs(excess_ns) / 2)
    return "the speed of the machine or of the step changed between the two passes";
  return fmt::format(
      "the tracers cost this step {} than they cost the calibration, or the machine's speed "
      "changed "
      "between the two passes",
      excess_ns > 0 ? "more" : "less");
}

}  // namespace

BreakdownBasis basis_of(const Trace& trace, const ReplayedSteps& steps, const Cells& fitted,
                        const Result& result) {
  const auto any = [](const Cell&) { return true; };
  BreakdownBasis basis{.kind = "corrected",
                       .removed = steps.removed,
                       .traced_ns = sum_of(steps.traced, any),
                       .replayed_ns = sum_of(steps.replayed, any)};
  if (steps.sampler_ns > 0) basis.removed.push_back({"the sampler", steps.sampler_ns});
  for (const EventCost& cost : trace.costs) {
    const std::string& tracer = trace.names[cost.tracer];
    const bool listed = std::ranges::count(basis.uncalibrated, tracer) > 0 ||
                        std::ranges::count(basis.removed, tracer, &RemovedCost::tracer) > 0;
    if (cost.total_ns() == 0 && !cost.names.empty() && !listed)
      basis.uncalibrated.push_back(tracer);
  }
  if (served_ns(result) <= 0) return basis;
  basis.replay_error = *basis.replayed_ns / served_ns(result) - 1;
  basis.uncertain = std::abs(*basis.replay_error) > uncertain_beyond;
  if (basis.uncertain) basis.reason = why_uncertain(steps, fitted, result, basis);
  return basis;
}

}  // namespace stepbench::breakdown
