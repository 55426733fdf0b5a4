#pragma once

#include <optional>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/timing/cache_evictor.hpp"
#include "stepbench/harness/timing/gpu_watch.hpp"
#include "stepbench/harness/timing/recording.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench {

/// Times steps on the calling thread, and does the light tracers' upkeep between them.
class StepTimer {
 public:
  StepTimer(const RunOptions& options, const Machine& machine);
  ~StepTimer();

  /// Runs `calls` calls as one step and returns their mean time. A step that is `traced` enters the
  /// trace, while the cap allows.
  double time(Workload& workload, Phase phase, std::int64_t index, bool traced,
              std::int64_t calls = 1);

  /// Runs calls that are neither timed nor traced.
  void skip(Workload& workload, std::int64_t calls);

  /// Whether the steps so far have used more than this share of the trace cap.
  bool used_more_than(double share) const;

  /// Whether the instants of context switches are recorded, as they are at first.
  void watch_switches(bool on);

  /// Starts the trace afresh. Returns the one so far.
  Trace take_trace();

  /// What the OS counted for the latest traced step.
  std::optional<OsUsage> last_usage() const;

  /// Reports progress, if it is due.
  void progress(const Progress& state);

  GpuWatch& gpu() { return gpu_; }

  Ns now() const { return options_.clock(); }

 private:
  const RunOptions& options_;
  TraceBudget budget_;
  GpuWatch gpu_{options_};
  std::optional<SpanRecorder> spans_;
  std::optional<StepLog> log_;
  std::optional<CacheEvictor> evictor_;
  Ns last_end_ns_;
  Ns next_progress_ns_;
};

/// Calls to time together so that the clock adds about 0.1% to a step of `step_ns`: 1 if
/// it adds under 1% as it is.
std::int64_t calls_for_clock(double step_ns);

}  // namespace stepbench
