#include "stepbench/ledger/account.hpp"

#include <algorithm>
#include <utility>

#include "stepbench/ledger/diagnose.hpp"
#include "stepbench/ledger/gaps.hpp"
#include "stepbench/ledger/idle_time.hpp"
#include "stepbench/ledger/off_cpu_estimate.hpp"
#include "stepbench/ledger/op_table.hpp"
#include "stepbench/ledger/partition.hpp"
#include "stepbench/ledger/share_samples.hpp"
#include "stepbench/ledger/slices.hpp"

namespace stepbench {
namespace {

std::optional<DeviceTotals> device_totals(const Trace& trace, const Partition& partition) {
  DeviceTotals totals{.busy_ns = total_ns(partition.device())};
  for (const Event& event : trace.events) {
    totals.kernels += event.kind == EventKind::kernel ? 1 : 0;
    totals.copies += event.kind == EventKind::copy ? 1 : 0;
    totals.memsets += event.kind == EventKind::memset ? 1 : 0;
  }
  const bool any = totals.kernels + totals.copies + totals.memsets > 0;
  if (!any && !trace.observed[Category::device_ops]) return std::nullopt;
  return totals;
}

}  // namespace

std::vector<Step> ledger_steps(const Trace& trace) {
  const bool traced_pass =
      std::ranges::find(trace.steps, Phase::traced, &Step::phase) != trace.steps.end();
  std::vector<Step> steps = trace.steps;
  std::erase_if(steps, [&](const Step& step) {
    return step.phase != (traced_pass ? Phase::traced : Phase::measured);
  });
  return steps;
}

std::vector<Step> counted_steps(const Trace& trace, const Result& result) {
  std::vector<Step> steps = ledger_steps(trace);
  if (result.source && result.source->left_out.size() < steps.size())
    steps.resize(steps.size() - result.source->left_out.size());
  return steps;
}

void account(const TraceIndex& index, std::span<const Step> steps, Result& result,
             std::span<const float> stacks_kept) {
  const Trace& trace = index.trace();
  Partition partition{index};
  result.device = device_totals(trace, partition);
  result.quality = trace.quality;
  result.ops = op_table(index, steps);
  result.overlap_ns = result.device ? std::optional<Ns>{0} : std::nullopt;
  result.ledger_ns = {};
  result.steps.clear();
  result.steps.reserve(steps.size());
  GapFinder gaps;
  std::optional<IdleTime> idle;
  if (result.device && !partition.device().empty()) idle.emplace(index);
  for (const Step& step : steps) {
    StepLedger entry{.index = step.index, .wall_ns = step.wall_ns(), .os = step.os};
    for (const Step& slice : slices_of(step, trace)) {
      Segments host = partition.host(slice);
      const Segments parts = partition.with_owners(slice, host);
      for (const Segment& part : parts) {
        entry.ledger_ns[part.row] = entry.ledger_ns[part.row].value_or(0) + part.length_ns();
      }
      gaps.add(parts, step);
      if (idle) idle->add(parts, step);
      if (!result.device) continue;
      entry.device_busy_ns = entry.device_busy_ns.value_or(0) +
                             time_within(partition.device(), slice.start_ns, slice.end_ns);
      *result.overlap_ns += partition.overlap_ns(slice, std::move(host));
    }
    accumulate(result.ledger_ns, entry.ledger_ns);
    result.steps.push_back(entry);
  }

  // If a row has time in any step, the source can see it: in the other steps it is 0, not null.
  Ledger zeros;
  for (const Category row : ledger_rows) {
    if (trace.observed[row] || result.ledger_ns[row] || row == Category::unattributed)
      zeros[row] = 0;
  }
  for (StepLedger& entry : result.steps) accumulate(entry.ledger_ns, zeros);
  if (!steps.empty()) accumulate(result.ledger_ns, zeros);
  result.gaps = gaps.largest(trace);
  result.device_diagnosis.reset();
  if (idle) idle->finish(result.ledger_ns, result.device_diagnosis.emplace());

  // Where the instants of context switches are known, the rows are exact already.
  result.estimates.clear();
  if (!trace.observed[Category::preempted]) {
    result.estimates = estimate_off_cpu(result.steps, result.ledger_ns);
  }
  share_samples(trace, partition, steps, stacks_kept, result);
  if (idle) diagnose_devices(index, std::move(partition).only_device(), steps, result);
}

}  // namespace stepbench
