#include "stepbench/result/step_shares.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// The ledger of the steps that count in the statistics, and how many calls it covers.
std::pair<Ledger, double> counted_ledger(const Result& result) {
  const std::size_t left_out = result.source ? result.source->left_out.size() : 0;
  const std::size_t counted = result.steps.size() - std::min(left_out, result.steps.size() - 1);
  Ledger ledger = result.ledger_ns;
  for (const StepLedger& step : std::span{result.steps}.subspan(counted)) {
    for (const Category row : ledger_rows) {
      if (ledger[row])
        *ledger[row] = std::max<Ns>(*ledger[row] - step.ledger_ns[row].value_or(0), 0);
    }
  }
  return {ledger, static_cast<double>(counted) * static_cast<double>(result.calls_per_sample)};
}

BreakdownBasis basis_of_ledger(const Result& result, double ledger_ns, double step_ns) {
  const bool own_trace = !result.source || result.source->format == "stepbench";
  const bool light = own_trace && !result.traced_pass && result.kind != "record";
  BreakdownBasis basis{.kind = light ? "measured" : "traced"};
  if (!light) basis.traced_ns = ledger_ns;
  basis.uncertain = std::abs(ledger_ns - step_ns) > uncertain_beyond * step_ns;
  if (!basis.uncertain) return basis;
  basis.reason =
      fmt::format("the {} took {} and the measured ones {}, so all rows were scaled alike",
                  light ? "steps that have a ledger" : "traced steps", format_duration(ledger_ns),
                  format_duration(step_ns));
  return basis;
}

}  // namespace

double total_ns(const Breakdown& breakdown) {
  double total = 0;
  for (const std::optional<double>& time : breakdown.values) total += time.value_or(0);
  return total;
}

bool has_breakdown(const Result& result) { return !result.breakdown_basis.kind.empty(); }

double row_per_step_ns(const Result& result, Category row) {
  return result.breakdown_ns[row].value_or(0);
}

double without_queueing_ns(const Result& result, Category row) {
  const double queueing_ns = row == Category::wait ? result.breakdown_basis.queueing_ns : 0;
  return std::max(row_per_step_ns(result, row) - queueing_ns, 0.0);
}

double work_step_ns(const Result& result) {
  return total_ns(result.breakdown_ns) - result.breakdown_basis.queueing_ns;
}

double row_share(const Result& result, Category row) {
  const double step_ns = work_step_ns(result);
  return step_ns > 0 ? without_queueing_ns(result, row) / step_ns : 0;
}

double as_measured_ns(const Result& result, Category row, Ns total) {
  const auto whole =
      row == Category::group ? 0 : static_cast<double>(result.ledger_ns[row].value_or(0));
  if (whole <= 0) return as_measured_ns(result, total);
  return without_queueing_ns(result, row) * static_cast<double>(total) / whole;
}

double as_measured_ns(const Result& result, Ns total) {
  const auto traced_ns = static_cast<double>(total_ns(result.ledger_ns) -
                                             result.ledger_ns[Category::device_ops].value_or(0));
  if (traced_ns <= 0) return per_step(result, static_cast<double>(total));
  return static_cast<double>(total) *
         (work_step_ns(result) - row_per_step_ns(result, Category::device_ops)) / traced_ns;
}

Ns device_busy_in_steps_ns(const Result& result) {
  Ns busy_ns = 0;
  for (const StepLedger& step : result.steps) busy_ns += step.device_busy_ns.value_or(0);
  return busy_ns;
}

std::vector<const Op*> ops_by_step_time(const Result& result) {
  std::vector<const Op*> ops;
  ops.reserve(result.ops.size());
  for (const Op& op : result.ops) ops.push_back(&op);
  std::ranges::stable_sort(ops, std::greater{}, &Op::step_ns);
  std::ranges::stable_partition(ops, [](const Op* op) { return op->category != Category::group; });
  return ops;
}

double served_ns(const Result& result) {
  const auto& latency = result.latency;
  const stats::Summary& served = latency && latency->service ? *latency->service : result.stats;
  return served.n > 0 ? served.mean_ns : 0;
}

void derive_breakdown(Result& result) {
  if (result.steps.empty()) return;
  const auto [ledger, calls] = counted_ledger(result);
  const auto total = static_cast<double>(total_ns(ledger));
  const double step_ns = served_ns(result) > 0 ? served_ns(result) : total / calls;
  // In this order, a round time stays round where the steps are the measured ones.
  const auto in_step = [&, calls = calls](Ns time) {
    return total > 0 ? static_cast<double>(time) / calls * (step_ns / (total / calls)) : 0;
  };
  for (const Category row : ledger_rows) {
    if (ledger[row]) result.breakdown_ns[row] = in_step(*ledger[row]);
  }
  if (total <= 0) result.breakdown_ns[Category::unattributed] = step_ns;
  for (Op& op : result.ops) op.step_ns = in_step(op.self_ns);
  if (result.sampling) {
    for (FunctionTime& function : result.sampling->functions)
      function.step_ns = in_step(function.self_ns);
  }
  result.breakdown_basis = basis_of_ledger(result, total / calls, step_ns);
  complete_breakdown(result);
}

void complete_breakdown(Result& result) {
  if (result.sampling) {
    for (LibraryTime& library : result.sampling->libraries)
      library.step_ns = as_measured_ns(result, library.row, library.self_ns);
  }
  if (!result.latency || !result.latency->service || result.stats.n == 0) return;
  const double queueing_ns = result.breakdown_basis.queueing_ns =
      result.stats.mean_ns - served_ns(result);
  result.breakdown_ns[Category::wait] = row_per_step_ns(result, Category::wait) + queueing_ns;
}

}  // namespace stepbench
