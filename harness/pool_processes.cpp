#include "stepbench/harness/pool_processes.hpp"

#include <algorithm>

#include "stepbench/ledger/op_table.hpp"
#include "stepbench/stats/between_runs.hpp"

namespace stepbench {
namespace {

void add_ledger(const Result& run, Result& pooled) {
  // A step of a batched run covers all its calls, so only equal batches can be summed.
  if (run.calls_per_sample != pooled.calls_per_sample) return;
  pooled.steps.insert(pooled.steps.end(), run.steps.begin(), run.steps.end());
  accumulate(pooled.ledger_ns, run.ledger_ns);
  merge_ops(pooled.ops, run.ops);
  for (const RowEstimate& estimate : run.estimates) {
    const auto known = std::ranges::find(pooled.estimates, estimate.row, &RowEstimate::row);
    if (known == pooled.estimates.end()) {
      pooled.estimates.push_back(estimate);
    } else {
      known->low_ns += estimate.low_ns;
      known->high_ns += estimate.high_ns;
    }
  }
  if (run.overlap_ns) pooled.overlap_ns = pooled.overlap_ns.value_or(0) + *run.overlap_ns;
  if (pooled.device && run.device) {
    pooled.device->kernels += run.device->kernels;
    pooled.device->copies += run.device->copies;
    pooled.device->memsets += run.device->memsets;
    pooled.device->busy_ns += run.device->busy_ns;
  }
  if (pooled.gpu && run.gpu) pool_gpu(*run.gpu, *pooled.gpu);
  if (pooled.traced_pass && run.traced_pass) pooled.traced_pass->steps += run.traced_pass->steps;
  for (const auto& [name, count] : run.quality) pooled.quality[name] += count;
}

}  // namespace

void inherit_incompleteness(const Result& part, Result& whole) {
  if (part.complete || !whole.complete) return;
  whole.complete = false;
  whole.stop_reason = part.stop_reason;
  whole.error = part.error;
  whole.exception = part.exception;
}

Result pool_processes(std::vector<Result> runs) {
  std::vector<ProcessSummary> processes;
  std::vector<double> medians;
  for (const Result& run : runs) {
    if (run.stats.n == 0) continue;
    processes.push_back({run.stats.n, run.stats.median_ns, run.stats.mean_ns});
    medians.push_back(run.stats.median_ns);
  }
  Result pooled = std::move(runs.front());
  const double first_mean_ns = pooled.stats.mean_ns;
  for (const Result& run : std::span{runs}.subspan(1)) {
    pooled.samples_ns.insert(pooled.samples_ns.end(), run.samples_ns.begin(), run.samples_ns.end());
    add_ledger(run, pooled);
    inherit_incompleteness(run, pooled);
  }
  pooled.findings.clear();
  if (runs.size() == 1) return pooled;

  pooled.processes = std::move(processes);
  pooled.stats = stats::summarize(pooled.samples_ns);
  if (auto interval = stats::long_run_interval(medians)) {
    const double median = pooled.stats.median_ns;
    pooled.stats.median_ci_ns = {std::min(interval->low, median), std::max(interval->high, median)};
    pooled.stats.ci_scope = "processes";
  }
  if (pooled.throughput) pooled.throughput->per_second *= first_mean_ns / pooled.stats.mean_ns;
  if (pooled.first_call)
    pooled.first_call->over_median = pooled.first_call->wall_ns / pooled.stats.median_ns;
  return pooled;
}

}  // namespace stepbench
