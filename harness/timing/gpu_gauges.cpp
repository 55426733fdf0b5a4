#include "stepbench/harness/timing/gpu_gauges.hpp"

#include <algorithm>

#include "stepbench/result/merge.hpp"

namespace stepbench {
namespace {

void add_reading(const cuda::ClockReading& reading, GpuDevice& device) {
  if (!reading.sm_mhz && !reading.throttled_by) return;
  GpuDevice one{.lowest_sm_mhz = reading.sm_mhz,
                .highest_sm_mhz = reading.sm_mhz,
                .rated_sm_mhz = reading.max_sm_mhz,
                .memory_mhz = reading.memory_mhz,
                .highest_temperature_c = reading.temperature_c,
                .readings = 1};
  if (reading.throttled_by) {
    one.throttled_by = *reading.throttled_by;
    one.throttled_readings = one.throttled_by.empty() ? 0 : 1;
  }
  device = merge(device, one);
}

}  // namespace

void GpuGauges::prepare() {
  if (!driver_) driver_ = cuda::probe_driver();
  if (!nvml_) nvml_.emplace();
  for (const cuda::Device& device : driver_->devices) {
    if (std::ranges::count(contexts_.devices(), device.ordinal) > 0 &&
        std::ranges::count(devices_, device.ordinal, &GpuDevice::ordinal) == 0) {
      devices_.push_back({device.ordinal, device.name});
    }
  }
}

cuda::ClockReading GpuGauges::clocks_of(const GpuDevice& device) const {
  return nvml_->read(driver_->devices[device.ordinal].bus_id);
}

// A reading calls the kernel driver, and the host launches nothing meanwhile. So readings get at
// most 0.2% of the time.
void GpuGauges::read(Ns now) {
  constexpr Ns least_interval_ns = 100'000'000;
  if (now < next_reading_ns_) return;
  prepare();
  const Ns start = clock_();
  for (GpuDevice& device : devices_) {
    add_reading(clocks_of(device), device);
    if (const auto memory = contexts_.memory_of(static_cast<int>(device.ordinal))) {
      device.peak_bytes = std::max(device.peak_bytes.value_or(0), memory->used_bytes);
      device.memory_bytes = memory->total_bytes;
    }
  }
  next_reading_ns_ = now + std::max(least_interval_ns, 500 * (clock_() - start));
}

bool GpuGauges::throttled() {
  prepare();
  return std::ranges::any_of(devices_, [&](const GpuDevice& device) {
    const auto causes = clocks_of(device).throttled_by;
    return causes && !causes->empty();
  });
}

GpuReport GpuGauges::report() {
  prepare();
  return {cuda::format_cuda_version(driver_->version), devices_};
}

}  // namespace stepbench
