#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/result/gpu_report.hpp"
#include "stepbench/tracers/cupti/contexts.hpp"
#include "stepbench/tracers/cupti/cupti_tracer.hpp"
#include "stepbench/tracers/cupti/driver.hpp"
#include "stepbench/tracers/cupti/nvml.hpp"

namespace stepbench {

/// Notices when any code in the process starts to use a GPU. From then on it waits for that GPU,
/// reads its clocks and has it traced. Until then it does nothing.
class GpuWatch {
 public:
  explicit GpuWatch(const RunOptions& options) : options_{options} {}

  bool in_use() const { return !contexts_.devices().empty(); }

  /// The end of a step: blocks until the devices are idle.
  void wait() const {
    if (in_use() && options_.gpu.wait) contexts_.synchronize();
  }

  /// After a step's time was taken. If that step was the first to use some device, waits for that
  /// too and returns true: the step ends only now.
  bool wait_for_new_devices();

  /// Between measured steps. Reads the clocks, if that is due.
  void read_clocks(Ns now);

  /// Starts CUPTI and adds it to the tracers, if it is wanted and can start.
  void add_tracer(std::vector<std::shared_ptr<Tracer>>& tracers);

  /// Empty if no GPU was used. `trace` is the finished one.
  std::optional<GpuReport> report(const Trace& trace);

 private:
  void identify_devices();

  const RunOptions& options_;
  cuda::Contexts contexts_;
  std::optional<cuda::Driver> driver_;
  std::optional<cuda::Nvml> nvml_;
  Ns next_reading_ns_ = 0;
  std::shared_ptr<cuda::CuptiTracer> tracer_;
  bool other_tracer_ = false;
  std::optional<cuda::Obstacle> obstacle_;
  std::vector<GpuDevice> devices_;
};

cuda::CuptiOptions cupti_options(const RunOptions& options);

/// Records in `report` which library traced the GPU, or why tracing failed.
void note_outcome(const cuda::CuptiTracer& tracer, GpuReport& report);

}  // namespace stepbench
