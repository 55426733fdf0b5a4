#pragma once

#include <map>
#include <memory>
#include <string>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench {

class StepTimer;

/// Times steps one at a time, for a harness that runs the loop itself.
class ManualTimer {
 public:
  /// `workload` is set up already.
  explicit ManualTimer(Workload& workload);
  ~ManualTimer();

  /// Runs one step, and returns its time.
  double step_ns();

  /// The mean time from the end of one step to the call for the next, which is in no ledger row.
  double between_steps_ns() const;

  /// The mean time per step of each ledger row that was observed. Call it once, at the end.
  std::map<std::string, double> ledger_ns();

 private:
  Workload& workload_;
  RunOptions options_{.trace_cap_bytes = 16 << 20};
  std::unique_ptr<StepTimer> timer_;
  std::int64_t steps_ = 0;
  Ns last_end_ns_ = 0;
  Ns between_ns_ = 0;
};

}  // namespace stepbench
