#include "stepbench/ledger/breakdown/share_gap.hpp"

#include <algorithm>

namespace stepbench::breakdown {
namespace {

Cell cell_in_gap(Category row) {
  const CpuState state = row == Category::wait        ? CpuState::blocked
                         : row == Category::preempted ? CpuState::preempted
                                                      : CpuState::running;
  return {Category::unattributed, state, row, row != Category::unattributed};
}

// The steps' own ledgers hold no estimates, so the run's ledger differs from their sum by those.
Cells gap_as_traced(const Result& result) {
  Ledger exact;
  for (const StepLedger& step : result.steps) accumulate(exact, step.ledger_ns);
  exact[Category::unattributed] = 0;
  Cells gap;
  for (const Category row : ledger_rows) {
    const Ns time = result.ledger_ns[row].value_or(0) - exact[row].value_or(0);
    if (time > 0) gap[cell_in_gap(row)] = static_cast<double>(time);
  }
  return gap;
}

void scale_gap(Cells& gap, double factor) {
  for (auto& [cell, time] : gap) time *= factor;
}

}  // namespace

void share_gap(const Result& result, ReplayedSteps& steps) {
  const auto any = [](const Cell&) { return true; };
  const Cells traced = gap_as_traced(result);
  const double replayed_ns = steps.replayed[{}];
  Cells replayed = traced;
  if (const double all_ns = sum_of(steps.traced, any); all_ns > 0)
    scale_gap(replayed, 1 - steps.sampler_ns / all_ns);
  if (const auto found = replayed.find(cell_in_gap(Category::framework)); found != replayed.end())
    found->second -= std::clamp(sum_of(replayed, any) - replayed_ns, 0.0, found->second);
  const double left_ns = sum_of(replayed, any);
  if (left_ns <= 0) return;
  scale_gap(replayed, replayed_ns / left_ns);

  steps.traced.erase(Cell{});
  steps.replayed.erase(Cell{});
  steps.traced.insert(traced.begin(), traced.end());
  steps.replayed.insert(replayed.begin(), replayed.end());
}

}  // namespace stepbench::breakdown
