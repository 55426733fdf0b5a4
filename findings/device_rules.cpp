#include "stepbench/findings/device_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/units.hpp"

namespace stepbench::rules {
namespace {

double step_ns(const Result& result) {
  return per_step(result, static_cast<double>(total_ns(result.ledger_ns)));
}

// Kernels' names carry their template arguments, and run to thousands of characters.
std::string most_of(const Result& result, Category row) {
  constexpr std::size_t longest = 60;
  const auto op = std::ranges::find_if(
      result.ops, [&](const Op& other) { return other.category == row && !other.background; });
  if (op == result.ops.end()) return "";
  const std::size_t end = op->name.size() <= longest ? longest : op->name.find_first_of("(<");
  return fmt::format(" The largest is '{}'.", op->name.substr(0, end));
}

}  // namespace

std::optional<Finding> launch_bound(const Result& result) {
  if (!result.device_diagnosis) return std::nullopt;
  const DeviceDiagnosis& device = *result.device_diagnosis;
  using enum Category;
  double issuing_ns = 0;
  for (const Category row : {launch, host_ops, python, framework, other_code}) {
    issuing_ns += per_step(result, static_cast<double>(device.idle_ns[row].value_or(0)));
  }
  const double kernels = per_step(result, static_cast<double>(device.kernels));
  const double computing_ns = row_per_step_ns(result, device_ops);
  // Beyond a millisecond for each kernel, the host is doing something other than launching.
  const bool bound = kernels >= 10 && device.median_kernel_ns < 50'000 &&
                     issuing_ns >= 0.2 * step_ns(result) && issuing_ns >= 0.5 * computing_ns &&
                     issuing_ns < 1e6 * kernels;
  if (!bound) return std::nullopt;
  return Finding{
      "launch_bound",
      fmt::format("The step is launch-bound: for {} of it ({}) the device is idle while the host "
                  "prepares and launches work. It runs {} kernels, with a median of {}.",
                  format_percent(issuing_ns / step_ns(result)), format_duration(issuing_ns),
                  format_number(kernels),
                  format_duration(static_cast<double>(device.median_kernel_ns))),
      "Launch fewer, larger kernels: a larger batch, fused ops (torch.compile, XLA) or CUDA "
      "graphs.",
      issuing_ns};
}

std::optional<Finding> copy_heavy(const Result& result) {
  if (!result.device_diagnosis) return std::nullopt;
  const double transfer_ns = row_per_step_ns(result, Category::transfer);
  const double copying_ns = per_step(result, static_cast<double>(result.device_diagnosis->copy_ns));
  const double computing_ns = row_per_step_ns(result, Category::device_ops);
  const double share = share_of(result.ledger_ns, Category::transfer);
  // The second holds too where a long trace dilutes the share.
  const bool heavy = share >= 0.1 || std::min(copying_ns, transfer_ns) > 0.5 * computing_ns;
  if (copying_ns == 0 || !heavy) return std::nullopt;
  return Finding{
      "copy_heavy",
      fmt::format("Transfers that no kernel hides take {} of the step ({}). The device copies for "
                  "{} and computes for {}.{}",
                  format_percent(share), format_duration(transfer_ns), format_duration(copying_ns),
                  format_duration(computing_ns), most_of(result, Category::transfer)),
      "Keep data on the device. Copy what must move in fewer pieces, from pinned memory, and on a "
      "stream of its own.",
      transfer_ns};
}

std::optional<Finding> needless_sync(const Result& result) {
  if (!result.device_diagnosis) return std::nullopt;
  const MidStepSyncs& syncs = result.device_diagnosis->syncs;
  const double idle_ns = per_step(result, static_cast<double>(syncs.idle_ns));
  if (idle_ns <= 0.01 * step_ns(result)) return std::nullopt;
  return Finding{
      "needless_sync",
      fmt::format(
          "The host waits for the device {} times a step with more still to launch, and the "
          "device then idles for {}. The costliest is '{}'{}.",
          format_number(per_step(result, static_cast<double>(syncs.count))),
          format_duration(idle_ns), syncs.call,
          syncs.op.empty() ? "" : fmt::format(" in '{}'", syncs.op)),
      "Read values such as the loss once, after the step, and make copies non-blocking.", idle_ns};
}

std::optional<Finding> exposed_communication(const Result& result) {
  const double share = share_of(result.ledger_ns, Category::collective);
  if (share < 0.05) return std::nullopt;
  const double exposed_ns = row_per_step_ns(result, Category::collective);
  return Finding{
      "exposed_communication",
      fmt::format("Communication that no compute hides takes {} of the step ({}).{}",
                  format_percent(share), format_duration(exposed_ns),
                  most_of(result, Category::collective)),
      "It includes waiting for slower ranks, so analyze all ranks together first. Then overlap it "
      "with compute, or send less: accumulate gradients, or use a smaller type.",
      exposed_ns};
}

std::optional<Finding> recompilation(const Result& result) {
  if (!result.compiles.empty()) return std::nullopt;  // `retraced` knows more about these
  // The very first call is expected to compile.
  const std::size_t first = result.warmup.calls > 0 || result.traced_pass ? 0 : 1;
  std::vector<const StepLedger*> compiling;
  double total = 0;
  for (std::size_t i = first; i < result.steps.size(); ++i) {
    const StepLedger& step = result.steps[i];
    const Ns compile_ns = step.ledger_ns[Category::compile].value_or(0);
    if (compile_ns <= step.wall_ns / 100) continue;
    compiling.push_back(&step);
    total += static_cast<double>(compile_ns);
  }
  if (compiling.empty()) return std::nullopt;
  return Finding{
      "recompilation",
      fmt::format(
          "Code is compiled after the first call, in {} of {} steps from step {} on, for {} "
          "in all.{}",
          format_count(std::ssize(compiling)), format_count(std::ssize(result.steps)),
          compiling.front()->index, format_duration(total), most_of(result, Category::compile)),
      "Keep shapes and Python arguments the same from step to step: pad, or drop the last batch.",
      per_step(result, total)};
}

}  // namespace stepbench::rules
