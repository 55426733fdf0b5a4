#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::rules {

std::optional<Finding> gpu_throttled(const Result& result) {
  if (!result.gpu) return std::nullopt;
  const std::vector<GpuDevice>& devices = result.gpu->devices;
  const auto worst = std::ranges::max_element(devices, {}, &GpuDevice::throttled_readings);
  if (worst == devices.end() || worst->throttled_readings.value_or(0) == 0) return std::nullopt;
  Finding finding{
      "gpu_throttled",
      fmt::format("GPU {} was throttled by {} in {} of {} readings.", worst->ordinal,
                  join(worst->throttled_by, " and "), *worst->throttled_readings, worst->readings),
      "For figures that repeat, lock its clocks lower with nvidia-smi -lgc, or improve "
      "its cooling and power."};
  if (worst->lowest_sm_mhz && worst->rated_sm_mhz.value_or(0) > *worst->lowest_sm_mhz) {
    finding.message += fmt::format(" Its clock fell to {} of {} MHz.", *worst->lowest_sm_mhz,
                                   *worst->rated_sm_mhz);
    finding.stake_ns = row_per_step_ns(result, Category::device_ops) *
                       (1 - static_cast<double>(*worst->lowest_sm_mhz) /
                                static_cast<double>(*worst->rated_sm_mhz));
  }
  return finding;
}

}  // namespace stepbench::rules
