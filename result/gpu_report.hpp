#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"

namespace stepbench {

/// A GPU that the run used, with NVML's readings from between the measured steps.
struct GpuDevice {
  std::int64_t ordinal = 0;
  std::string name{};
  std::optional<std::int64_t> lowest_sm_mhz{};
  std::optional<std::int64_t> highest_sm_mhz{};
  std::optional<std::int64_t> rated_sm_mhz{};
  std::optional<std::int64_t> memory_mhz{};
  std::optional<std::int64_t> highest_temperature_c{};
  std::int64_t readings = 0;
  std::optional<std::int64_t> throttled_readings{};
  std::vector<std::string> throttled_by{};
};

/// The device work that was launched directly inside host spans of one name, in the ledger's steps.
struct LaunchingSpan {
  std::string name{};
  std::int64_t count = 0;  ///< kernels, copies and memsets
  Ns device_ns = 0;
};

/// What a live run learned of its use of CUDA. The device's times are in the ledger.
struct GpuReport {
  std::string driver_cuda{};  ///< the newest CUDA that the driver runs
  std::vector<GpuDevice> devices{};
  bool waited = true;
  std::string traced_by{};   ///< the libcupti's file, or "the workload's profiler"; empty if none
  std::string not_traced{};  ///< why the device's time was not measured
  std::string fix{};         ///< for that; empty where the user chose it
  std::vector<LaunchingSpan> spans{};
};

void add_readings(const GpuDevice& more, GpuDevice& device);

/// Adds the report of another process of the same run.
void pool_gpu(const GpuReport& more, GpuReport& pooled);

}  // namespace stepbench
