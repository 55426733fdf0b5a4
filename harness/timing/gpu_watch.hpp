#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/timing/gpu_gauges.hpp"
#include "stepbench/harness/timing/step_streams.hpp"
#include "stepbench/tracers/cupti/cupti_tracer.hpp"
#include "stepbench/tracers/cupti/l2_flusher.hpp"

namespace stepbench {

/// Notices when any code in the process starts to use a GPU. From then on it waits for that GPU,
/// reads its clocks and has it traced. Until then it does nothing.
class GpuWatch {
 public:
  explicit GpuWatch(const RunOptions& options);

  bool in_use() const { return !contexts_.devices().empty(); }
  const cuda::Contexts& contexts() const { return contexts_; }
  GpuGauges& gauges() { return gauges_; }

  /// Says whose steps come next. Each workload has streams of its own.
  void follow(const Workload* workload);
  StepStreams& streams() { return *streams_; }

  /// The end of a step: blocks until its streams are idle.
  void wait() {
    if (in_use() && options_.gpu.wait) streams_->wait();
  }

  /// The work of a workload's `reset` must not reach into the step.
  void wait_after_reset() {
    if (in_use() && options_.gpu.wait) contexts_.synchronize(streams_->take());
  }

  /// Returns whether a device has come into use.
  bool discover() { return contexts_.discover(); }
  /// After a step's time was taken. If that step was the first to use some device, waits for that
  /// too and returns true: the step ends only now.
  bool wait_for_new_devices();
  /// After a call that was waited for, and outside its time.
  void learn(Workload& workload, Ns step_ns);

  /// Before a step. Does nothing unless the options ask for it.
  void flush_l2();
  /// Between measured steps. Reads the gauges, if that is due.
  void read_gauges(Ns now) {
    if (in_use()) gauges_.read(now);
  }

  /// Starts CUPTI and adds it to the tracers, if it is wanted and can start.
  void add_tracer(std::vector<std::shared_ptr<Tracer>>& tracers);

  /// Empty if no GPU was used. `trace` is the finished one. If it lacks the GPU's work, its copies
  /// become unmeasured too.
  std::optional<GpuReport> report(Trace& trace);

 private:
  void stop_listening();

  const RunOptions& options_;
  cuda::Contexts contexts_;
  GpuGauges gauges_{contexts_, options_.clock};
  cuda::L2Flusher flusher_{contexts_};
  std::map<const Workload*, StepStreams> all_streams_;
  const Workload* followed_ = nullptr;
  StepStreams* streams_ = nullptr;
  std::shared_ptr<cuda::CuptiTracer> tracer_;
  bool other_tracer_ = false;
  std::optional<cuda::Obstacle> obstacle_;
};

cuda::CuptiOptions cupti_options(const RunOptions& options);

/// Records in `report` which library traced the GPU, or why tracing failed.
void note_outcome(const cuda::CuptiTracer& tracer, GpuReport& report);

}  // namespace stepbench
