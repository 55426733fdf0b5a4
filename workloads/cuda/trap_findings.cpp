#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/units.hpp"
#include "stepbench/workloads/cuda/cuda_model.hpp"

// The fourth trap, pageable input, shows in any workload's trace: see harness/findings/.
namespace stepbench::mnist {
namespace {

double op_time_ns(const Result& result, std::string_view prefix) {
  Ns total = 0;
  for (const Op& op : result.ops) total += op.name.starts_with(prefix) ? op.total_ns : 0;
  return per_step(result, static_cast<double>(total));
}

}  // namespace

void add_trap_findings(Result& result) {
  constexpr double least_launch_share = 0.05;
  if (!result.device) return;
  const auto on = [&](const char* name) { return text_of(result.parameters, name) == "true"; };

  if (const double copy_ns = op_time_ns(result, "Memcpy HtoD"); !on("copy_stream") && copy_ns > 0) {
    result.findings.push_back(
        {"input_copy_not_overlapped",
         fmt::format("Each batch is copied on the kernels' own stream, so they start {} late.",
                     format_duration(copy_ns)),
         "Use --set copy_stream=true, which copies the next batch while they run.", copy_ns});
  }
  if (const double stall_ns = op_time_ns(result, fetch_loss_span); stall_ns > 0) {
    result.findings.push_back(
        {"loss_fetched_every_step",
         fmt::format("Fetching the loss stops the host for {} a step, and the GPU runs dry before "
                     "the backward pass is queued.",
                     format_duration(stall_ns)),
         "Use --set fetch_loss=false: leave the loss on the GPU until it is needed.", stall_ns});
  }
  if (const double share = share_of(result.ledger_ns, Category::launch);
      !on("cuda_graph") && share >= least_launch_share) {
    const double launch_ns = row_per_step_ns(result, Category::launch);
    result.findings.push_back(
        {"kernels_launched_one_by_one",
         fmt::format("The same kernels are launched one by one in every step. The GPU idles for {} "
                     "({}) while the host does so.",
                     format_duration(launch_ns), format_percent(share)),
         "Use --set cuda_graph=true, which launches them all with one call.", launch_ns});
  }
}

}  // namespace stepbench::mnist
