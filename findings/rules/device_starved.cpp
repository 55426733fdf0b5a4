#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "stepbench/findings/device_evidence.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::rules {
namespace {

std::string starving_remedy(const std::string& name) {
  if (name.empty())
    return "Record again with Python stacks, or put a range around each part of the step, to see "
           "what the host runs then.";
  if (name.starts_with("TorchDynamo Cache Lookup"))
    return "That is torch.compile checking its guards. Compile a function with fewer inputs and "
           "modules, or skip the checks after the warm-up with torch.compiler.set_stance("
           "skip_guard_eval_unsafe=True).";
  return "Make that code cheaper, move it to a worker, or launch the device's work before it, so "
         "that the two overlap. Fewer launches would not help.";
}

std::string largest_idle_cause(const DeviceDiagnosis& device) {
  const auto cause = std::ranges::find_if(device.idle_causes, [](const IdleCause& each) {
    return each.category != Category::wait && !each.name.starts_with(conventions::profiler);
  });
  return cause == device.idle_causes.end() ? "" : cause->name;
}

}  // namespace

std::optional<Finding> device_starved(const Result& result) {
  if (!result.device_diagnosis || holds_start_up(result)) return std::nullopt;
  const DeviceDiagnosis& device = *result.device_diagnosis;
  // Where the host is far ahead, the device is idle with work in its queue.
  if (device.launched && 2 * device.launched->outside_ns > device.launched->busy_ns)
    return std::nullopt;
  const double step_ns = work_step_ns(result);
  const bool graphs = runs_in_graphs(result);
  double idle_ns = as_measured_ns(result, device.stretches.idle_ns);
  std::string name = device.stretches.within;
  std::string where;
  if (idle_ns >= 0.1 * step_ns && device.stretches.count > 0) {
    const double count = per_step(result, static_cast<double>(device.stretches.count));
    where = count < 1.5 ? "one stretch of host code"
                        : fmt::format("{:.0f} long stretches of host code", count);
  } else if (graphs && idle_behind_host_ns(result) >= 0.2 * step_ns) {
    idle_ns = idle_behind_host_ns(result);
    name = largest_idle_cause(device);
    where = "the host's code";
  } else {
    return std::nullopt;
  }
  return Finding{"device_starved",
                 fmt::format("For {} of the step ({}) the device has nothing to do, behind {}{}.{}",
                             format_percent(idle_ns / step_ns), format_duration(idle_ns), where,
                             name.empty() ? " that no single event covers"
                                          : fmt::format(", the most in '{}'", name),
                             graphs ? " Its kernels already run in CUDA graphs." : ""),
                 starving_remedy(name), idle_ns};
}

}  // namespace stepbench::rules
