#pragma once

#include <optional>
#include <vector>

#include "stepbench/result/gpu_report.hpp"
#include "stepbench/support/clock.hpp"
#include "stepbench/tracers/cupti/contexts.hpp"
#include "stepbench/tracers/cupti/driver.hpp"
#include "stepbench/tracers/cupti/nvml.hpp"

namespace stepbench {

/// Reads the clocks, the throttling and the memory of the GPUs in use. There must be one.
class GpuGauges {
 public:
  /// `contexts` must outlive it.
  GpuGauges(const cuda::Contexts& contexts, Ns (*clock)()) : contexts_{contexts}, clock_{clock} {}

  /// Loads what the readings need, which takes longer than a reading.
  void prepare();
  /// Between measured steps: adds a reading to the report, if one is due.
  void read(Ns now);
  /// Whether the clock of any of them is held down now. It is no part of the report.
  bool throttled();

  GpuReport report();

 private:
  cuda::ClockReading clocks_of(const GpuDevice& device) const;

  const cuda::Contexts& contexts_;
  Ns (*clock_)();
  std::optional<cuda::Driver> driver_;
  std::optional<cuda::Nvml> nvml_;
  Ns next_reading_ns_ = 0;
  std::vector<GpuDevice> devices_;
};

}  // namespace stepbench
