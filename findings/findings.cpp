#include "stepbench/findings/findings.hpp"

#include <algorithm>

#include "stepbench/findings/device_rules.hpp"
#include "stepbench/findings/gpu_rules.hpp"
#include "stepbench/findings/op_rules.hpp"
#include "stepbench/findings/rules.hpp"
#include "stepbench/findings/sampling_rules.hpp"

namespace stepbench {

void add_findings(Result& result) {
  using namespace rules;
  // clang-format off
  for (const auto rule : {
           incomplete,
           debug_build,
           no_steady_state,
           warmup_too_short,
           slow_first_call,
           short_step,
           outliers,
           busy_machine,
           cpu_quota,
           frequency_scaling,
           single_runs,
           one_process,
           few_processes,
           mean_disagrees,
           overloaded,
           slo_missed,
           slow_tail,
           trace_overflow,
           tracing_overhead,
           input_bound,
           overhead_bound,
           host_copies,
           garbage_collection,
           retraced,
           sampler_refused,
           launch_bound,
           copy_heavy,
           needless_sync,
           exposed_communication,
           recompilation,
           gpu_not_traced,
           gpu_records_lost,
           gpu_throttled,
           pageable_input,
           input_copy_not_overlapped,
           loss_fetched_every_step,
           kernels_launched_one_by_one,
           hot_function,
           lock_contention,
           oversubscribed,
           thread_imbalance,
           spinning,
           below_roof,
           page_faults,
           remote_memory,
           memory_leak,
           reorders,
           blocked,
           unattributed,
       }) {
    // clang-format on
    std::optional<Finding> finding = rule(result);
    if (finding && find_finding(result, finding->code) == nullptr) {
      result.findings.push_back(std::move(*finding));
    }
  }
  std::ranges::stable_sort(result.findings, std::greater{}, &Finding::stake_ns);
}

const Finding* find_finding(const Result& result, std::string_view code) {
  const auto found = std::ranges::find(result.findings, code, &Finding::code);
  return found == result.findings.end() ? nullptr : &*found;
}

}  // namespace stepbench
