#include "stepbench/findings/gpu_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::rules {

std::optional<Finding> gpu_not_traced(const Result& result) {
  if (!result.gpu || result.gpu->fix.empty()) return std::nullopt;
  return Finding{"gpu_not_traced",
                 fmt::format("The GPU's time was not measured: {}. The step times hold, but the "
                             "ledger shows only the host, which may be waiting for the GPU.",
                             result.gpu->not_traced),
                 result.gpu->fix, result.stats.median_ns};
}

std::optional<Finding> gpu_records_lost(const Result& result) {
  if (!result.gpu || !result.device) return std::nullopt;
  std::vector<std::string> losses;
  for (const auto& [name, what] : {std::pair{"dropped_gpu_records", "records dropped"},
                                   {"untimed_gpu_records", "records without times"},
                                   {"off_clock_gpu_records", "records on another clock"},
                                   {"malformed_gpu_records", "records cut short"},
                                   {"launches_without_kernel", "launches without their kernel"},
                                   {"damaged_gpu_buffers", "buffers damaged"},
                                   {"lost_gpu_buffers", "buffers never returned"},
                                   {"failed_gpu_flushes", "flushes failed"}}) {
    if (const auto found = result.quality.find(name);
        found != result.quality.end() && found->second > 0) {
      losses.push_back(fmt::format("{} {}", what, format_count(found->second)));
    }
  }
  if (losses.empty()) return std::nullopt;
  return Finding{"gpu_records_lost",
                 fmt::format("CUPTI's record has holes ({}), so the device's time may read low.",
                             join(losses, ", ")),
                 "Raise --trace-cap or lower --traced-iters, and leave some device memory free."};
}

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

std::optional<Finding> pageable_input(const Result& result) {
  constexpr double least_share = 0.01;
  const auto copies = std::ranges::find(result.ops, "Memcpy HtoD (Pageable -> Device)", &Op::name);
  if (!result.gpu || copies == result.ops.end()) return std::nullopt;
  // The mnist_mlp workload has it as a switch, so there it is named whatever it costs.
  const bool has_switch = result.parameters.contains("pinned");
  const double copy_ns = per_step(result, static_cast<double>(copies->total_ns));
  const double step_ns = per_step(result, static_cast<double>(total_ns(result.ledger_ns)));
  if (!has_switch && copy_ns < least_share * step_ns) return std::nullopt;
  return Finding{
      "pageable_input",
      fmt::format("Input goes to the GPU from pageable memory: {} copies a step, taking {}. The "
                  "driver stages each through a buffer of its own, and the host waits for that.",
                  format_number(per_step(result, static_cast<double>(copies->count))),
                  format_duration(copy_ns)),
      has_switch
          ? "Use --set pinned=true."
          : "Copy from pinned memory: cudaMallocHost, or pin_memory=True with non_blocking=True.",
      copy_ns};
}

}  // namespace stepbench::rules
