#include "stepbench/result/gpu_report.hpp"

#include <algorithm>

namespace stepbench {

void add_readings(const GpuDevice& more, GpuDevice& device) {
  device.readings += more.readings;
  if (const auto& mhz = more.lowest_sm_mhz)
    device.lowest_sm_mhz = std::min(device.lowest_sm_mhz.value_or(*mhz), *mhz);
  for (const auto highest : {&GpuDevice::highest_sm_mhz, &GpuDevice::rated_sm_mhz,
                             &GpuDevice::memory_mhz, &GpuDevice::highest_temperature_c}) {
    device.*highest = std::max(device.*highest, more.*highest);
  }
  if (more.throttled_readings) {
    device.throttled_readings = device.throttled_readings.value_or(0) + *more.throttled_readings;
  }
  for (const std::string& cause : more.throttled_by) {
    if (std::ranges::count(device.throttled_by, cause) == 0) device.throttled_by.push_back(cause);
  }
}

void pool_gpu(const GpuReport& more, GpuReport& pooled) {
  for (GpuDevice& device : pooled.devices) {
    const auto same = std::ranges::find(more.devices, device.ordinal, &GpuDevice::ordinal);
    if (same != more.devices.end()) add_readings(*same, device);
  }
  for (const LaunchingSpan& span : more.spans) {
    auto same = std::ranges::find(pooled.spans, span.name, &LaunchingSpan::name);
    if (same == pooled.spans.end()) same = pooled.spans.insert(same, {span.name});
    same->count += span.count;
    same->device_ns += span.device_ns;
  }
  std::ranges::stable_sort(pooled.spans, std::greater{}, &LaunchingSpan::device_ns);
  if (pooled.not_traced.empty() && !more.not_traced.empty()) {
    pooled.not_traced = "in some of the processes, " + more.not_traced;
    pooled.fix = more.fix;
  }
}

}  // namespace stepbench
