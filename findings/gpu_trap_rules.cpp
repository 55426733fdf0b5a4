#include <fmt/format.h>

#include <algorithm>

#include "stepbench/findings/gpu_rules.hpp"
#include "stepbench/support/units.hpp"

// The traps that mnist_mlp has switches for. A rule speaks when its switch is in the wrong
// position, and gives the cost that the trace shows.
namespace stepbench::rules {
namespace {

// A first call's times say nothing about the steps after it.
bool switched(const Result& result, const std::string& name, bool on) {
  return result.gpu && result.device && !result.settings.contains("cold_start") &&
         text_of(result.parameters, name) == to_text(on);
}

double op_time_ns(const Result& result, std::string_view prefix) {
  Ns total = 0;
  for (const Op& op : result.ops) total += op.name.starts_with(prefix) ? op.total_ns : 0;
  return per_step(result, static_cast<double>(total));
}

}  // namespace

std::optional<Finding> input_copy_not_overlapped(const Result& result) {
  if (!switched(result, "copy_stream", false)) return std::nullopt;
  const double copy_ns = op_time_ns(result, "Memcpy HtoD");
  return Finding{
      "input_copy_not_overlapped",
      fmt::format("Each batch is copied on the kernels' own stream, so they start {} late.",
                  format_duration(copy_ns)),
      "Use --set copy_stream=true, which copies the next batch while they run.", copy_ns};
}

std::optional<Finding> loss_fetched_every_step(const Result& result) {
  if (!switched(result, "fetch_loss", true)) return std::nullopt;
  const double stall_ns = op_time_ns(result, "fetch loss");
  if (stall_ns == 0) return std::nullopt;
  // Part of the stall is the forward pass itself, which no remedy saves.
  const double idle_ns = row_per_step_ns(result, Category::wait) +
                         row_per_step_ns(result, Category::launch) +
                         row_per_step_ns(result, Category::transfer);
  return Finding{"loss_fetched_every_step",
                 fmt::format("Fetching the loss stops the host for {} a step, and the GPU runs dry "
                             "before the backward pass is queued.",
                             format_duration(stall_ns)),
                 "Use --set fetch_loss=false: leave the loss on the GPU until it is needed.",
                 std::min(stall_ns, idle_ns)};
}

std::optional<Finding> kernels_launched_one_by_one(const Result& result) {
  constexpr double least_share = 0.05;
  const double share = share_of(result.ledger_ns, Category::launch);
  if (!switched(result, "cuda_graph", false) || share < least_share) return std::nullopt;
  const double launch_ns = row_per_step_ns(result, Category::launch);
  return Finding{
      "kernels_launched_one_by_one",
      fmt::format("The same kernels are launched one by one in every step. The GPU idles "
                  "for {} ({}) while the host does so.",
                  format_duration(launch_ns), format_percent(share)),
      "Use --set cuda_graph=true, which launches them all with one call.", launch_ns};
}

}  // namespace stepbench::rules
