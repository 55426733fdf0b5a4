#include "stepbench/findings/device_evidence.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "stepbench/result/step_shares.hpp"

namespace stepbench::rules {

double idle_behind_host_ns(const Result& result) {
  const DeviceDiagnosis& device = *result.device_diagnosis;
  using enum Category;
  double idle_ns = -as_measured_ns(result, device.allocator_idle_ns + device.profiler_idle_ns);
  for (const Category row : {launch, host_ops, python, framework, other_code})
    idle_ns += as_measured_ns(result, row, device.idle_ns[row].value_or(0));
  return std::max(idle_ns, 0.0);
}

bool holds_start_up(const Result& result) {
  if (!result.source || result.source->steps_from != "whole_trace") return false;
  const std::string& format = result.source->format;
  return format == "nsys" || format == "rocprofv3" || format == "record";
}

double single_launches(const Result& result) {
  std::int64_t kernels = result.device_diagnosis->kernels;
  for (const GraphLaunch& graph : result.device_diagnosis->graphs)
    kernels -= graph.nodes * graph.count;
  return per_step(result, static_cast<double>(std::max<std::int64_t>(kernels, 0)));
}

bool runs_in_graphs(const Result& result) {
  return !result.device_diagnosis->graphs.empty() && single_launches(result) < 10;
}

}  // namespace stepbench::rules
