#pragma once

#include <deque>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "stepbench/harness/timing/periods.hpp"

namespace stepbench {

/// The time of one call, averaged over a step's calls.
struct Sample {
  Phase phase = Phase::measured;
  double ns = 0;
  ItemCount items{};
};

/// Times a workload's steps one after another, at its pace. At loop pace a step's time becomes
/// known only later, so each member returns the samples that have arrived, in order. Those are
/// valid until the next call.
class Pacer {
 public:
  using Samples = std::span<const Sample>;

  /// All three must outlive it.
  Pacer(StepTimer& timer, Workload& workload, const RunOptions& options)
      : timer_{timer}, workload_{workload}, options_{options} {}

  /// Runs a step as StepTimer::time does. The first few are waited for at any pace, to learn what
  /// they queue. At loop pace only the steps of a traced pass enter the trace, since the host's
  /// part of any other says little about its period.
  Samples time(Phase phase, std::int64_t index, bool traced, std::int64_t calls = 1);

  /// Settles the pace now, if the workload has made a call.
  void stop_learning();
  /// Starts a new series. Unlike `finish`, it keeps the device's queue filled where it can.
  Samples begin_series();
  /// Waits for all steps.
  Samples finish();
  /// The same after a step has thrown. It gives up what can no longer be timed, and does not throw.
  /// Any further step is waited for.
  Samples salvage() noexcept;

  /// In a traced pass of this many steps the host stays one step ahead, so that each step in the
  /// trace lasts one period. 0 ends that.
  void set_traced_steps(std::int64_t count) { traced_steps_ = count; }

  /// Empty where no device is waited for. It may change while the first steps run.
  std::optional<Pace> pace() const;
  bool runs_ahead() const { return periods_ != nullptr; }

  StepTimer& timer() const { return timer_; }
  Workload& workload() const { return workload_; }

 private:
  struct Queued {
    Sample sample;
    std::int64_t calls;
  };

  void time_with_wait(Phase phase, std::int64_t index, bool traced, std::int64_t calls);
  void queue(Phase phase, std::int64_t index, std::int64_t calls);
  void hold_back();
  Samples collect();

  StepTimer& timer_;
  Workload& workload_;
  const RunOptions& options_;
  bool looked_ = false;
  bool settled_ = false;
  std::optional<Pace> pace_;
  double shortest_ns_ = std::numeric_limits<double>::infinity();
  bool makes_tokens_ = false;
  std::unique_ptr<Periods> periods_;
  std::deque<Queued> queued_;
  std::vector<Sample> arrived_;
  std::optional<Ns> last_end_ns_;  // empty while the device is idle
  double period_ns_ = 0;           // the latest, of a whole step
  std::int64_t in_series_ = 0;
  std::int64_t traced_steps_ = 0;
};

}  // namespace stepbench
