#pragma once

#include <vector>

#include "stepbench/support/clock.hpp"

namespace stepbench::sampler {

/// For a user without privileges, the kernel drops the samples that fall in its own code, which
/// would hide page faults and system calls. The timer ticks evenly in CPU time, so the samples that
/// did arrive and the context switches tell when the others were due.
class MissedTicks {
 public:
  explicit MissedTicks(Ns period_ns) : period_ns_{period_ns} {}

  // Events come in order of time. These two return the instants missed since the last event.
  std::vector<Ns> sampled(Ns time);
  std::vector<Ns> switched_out(Ns time);
  void switched_in(Ns time);

  /// After records were lost: nothing is due until the next sample.
  void forget() { due_ns_ = 0; }

 private:
  std::vector<Ns> due_before(Ns time);

  Ns period_ns_;
  Ns due_ns_ = 0;
  Ns out_ns_ = 0;
};

}  // namespace stepbench::sampler
