#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/support/fields.hpp"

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
  /// The most memory that a reading found in use, by all processes, and how much there is.
  std::optional<std::int64_t> peak_bytes{};
  std::optional<std::int64_t> memory_bytes{};
};
STEPBENCH_FIELDS(GpuDevice) {
  STEPBENCH_FIELD(ordinal, key);
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(lowest_sm_mhz, least);
  STEPBENCH_FIELD(highest_sm_mhz, most);
  STEPBENCH_FIELD(rated_sm_mhz, most);
  STEPBENCH_FIELD(memory_mhz, most);
  STEPBENCH_FIELD(highest_temperature_c, most);
  STEPBENCH_FIELD(readings, sum);
  STEPBENCH_FIELD(throttled_readings, sum);
  STEPBENCH_FIELD(throttled_by, unite);
  STEPBENCH_FIELD(peak_bytes, most);
  STEPBENCH_FIELD(memory_bytes, most);
}

/// The device work that was launched directly inside host spans of one name, in the ledger's steps.
struct LaunchingSpan {
  std::string name{};
  std::int64_t count = 0;  ///< kernels, copies and memsets
  Ns device_ns = 0;
};
STEPBENCH_FIELDS(LaunchingSpan) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(device_ns, ranked_sum);
}

/// What a live run learned of its use of CUDA. The device's times are in the ledger.
struct GpuReport {
  std::string driver_cuda{};  ///< the newest CUDA that the driver runs
  std::vector<GpuDevice> devices{};
  bool waited = true;
  std::string traced_by{};   ///< the libcupti's file, or "the workload's profiler"; empty if none
  std::string not_traced{};  ///< why the device's time was not measured
  std::string fix{};         ///< what to do about it; empty if the user chose it
  std::vector<LaunchingSpan> spans{};
  /// "device": all its streams. "named": those that the step or its framework named. "seen": those
  /// that CUPTI saw it use.
  std::string waited_for = "device";
  bool shared = false;      ///< other threads or queries kept the device busy too
  bool cold_l2 = false;     ///< the L2 cache was flushed before each step
  bool names_hold = false;  ///< the steps name all their streams. Not saved.
};
STEPBENCH_FIELDS(GpuReport) {
  STEPBENCH_FIELD(driver_cuda, first);
  STEPBENCH_FIELD(devices, each);
  STEPBENCH_FIELD(waited, first);
  STEPBENCH_FIELD(waited_for, first);
  STEPBENCH_FIELD(shared, most);
  STEPBENCH_FIELD(cold_l2, first);
  STEPBENCH_LEDGER_FIELD(traced_by, first_set);
  STEPBENCH_LEDGER_FIELD(not_traced, first_set);
  STEPBENCH_LEDGER_FIELD(fix, first_set);
  STEPBENCH_LEDGER_FIELD(spans, each);
}

}  // namespace stepbench
