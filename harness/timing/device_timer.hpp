#pragma once

#include <optional>
#include <string>

#include "stepbench/harness/timing/step_timer.hpp"
#include "stepbench/result/pace.hpp"
#include "stepbench/tracers/cupti/gate.hpp"

namespace stepbench {

/// Times single calls on the GPU, from the start of their first work to the end of their last. The
/// streams are held back until a call has queued it all, so the host's launches are left out.
class DeviceTimer {
 public:
  /// Whether there is a GPU to time, and the options allow further calls for that.
  static bool applies(StepTimer& timer, const Workload& workload, const RunOptions& options);

  /// All three must outlive it. `step_ns` is about how long a call takes.
  DeviceTimer(StepTimer& timer, Workload& workload, const RunOptions& options, double step_ns);

  /// Adds a sample and returns it, as a negative number if the clock was throttled. Returns 0 if
  /// this workload cannot be timed so; `time` then says why.
  double sample();

  const DeviceTime& time() const { return time_; }

 private:
  std::string obstacle() const;
  void set_up_gate();
  std::optional<double> held_call();

  StepTimer& timer_;
  Workload& workload_;
  const RunOptions& options_;
  double step_ns_;
  std::optional<cuda::Gate> gate_;
  DeviceTime time_;
};

/// The further calls of a run that give its device time, where that applies.
void add_device_time(StepTimer& timer, Workload& workload, const RunOptions& options, Facts& facts);

}  // namespace stepbench
