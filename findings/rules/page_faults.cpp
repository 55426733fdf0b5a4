#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "stepbench/findings/op_evidence.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

constexpr const char* keep_memory =
    "Reuse the buffers (out= in NumPy and PyTorch), or have malloc keep freed memory: set "
    "MALLOC_MMAP_THRESHOLD_=4000000000 and MALLOC_TRIM_THRESHOLD_=4000000000, or preload jemalloc "
    "or tcmalloc.";

std::optional<Finding> faults_of_an_op(const Result& result) {
  constexpr double least_fault_ns = 250;
  return worst_op(result, [&](const OpAnalysis& op, double step_ns) -> std::optional<Finding> {
    if (!op.memory_access || result.collected->tracing_causes_faults) return {};
    const double faults =
        op.memory_access->page_faults.value_or(0) / static_cast<double>(result.collected->steps);
    if (faults * least_fault_ns < 0.03 * step_ns) return {};
    return Finding{"page_faults",
                   fmt::format("{} takes {} page faults a step: it touches fresh memory each time.",
                               op.name, format_number(faults)),
                   keep_memory, std::min(faults * least_fault_ns, step_ns)};
  });
}

std::optional<Finding> faults_of_the_step(const Result& result) {
  constexpr double huge_fault_ns = 400'000;  // to clear 2 MiB
  constexpr double enough_ticks_ns = 200e6;  // for the kernel's own count to be good to a fifth
  if (!result.thread_use || !result.thread_use->page_faults_ns || is_cold_start(result))
    return std::nullopt;
  const ThreadUse& use = *result.thread_use;
  const double step_ns = work_step_ns(result);
  const bool counted =
      use.system_ns * static_cast<double>(result.stats.n * result.calls_per_sample) >
      enough_ticks_ns;
  // A fault on a huge page costs hundreds of times as much as the calibrated one.
  const bool huge = counted && use.system_ns > std::max(2 * *use.page_faults_ns, 0.1 * step_ns) &&
                    use.system_ns < use.page_faults * huge_fault_ns && use.page_faults >= 4;
  const double time_ns =
      huge ? use.system_ns : std::min(*use.page_faults_ns, counted ? use.system_ns : 0.9 * step_ns);
  if (time_ns < 0.05 * step_ns) return std::nullopt;
  return Finding{
      "page_faults",
      fmt::format("Each step takes {} page faults, on memory that it allocates anew. They cost {} "
                  "{} ({}), within the rows of the code that touches it.",
                  format_number(use.page_faults), huge ? "up to" : "about",
                  format_percent(time_ns / step_ns), format_duration(time_ns)),
      keep_memory, time_ns};
}

}  // namespace

std::optional<Finding> page_faults(const Result& result) {
  std::optional<Finding> whole = faults_of_the_step(result);
  std::optional<Finding> of_op = faults_of_an_op(result);
  if (!whole) return of_op;
  if (of_op) whole->message += " " + of_op->message;
  return whole;
}

}  // namespace stepbench::rules
