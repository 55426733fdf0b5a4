#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stepbench/result/timing.hpp"

namespace stepbench {

/// One whole step of a loop.
struct TimedStep {
  std::int64_t index = 0;
  double wall_ns = 0;
  double preempted_ns = 0;  ///< of that, the wait for a CPU
  Phase phase = Phase::warmup;
};

/// The measured or traced `steps` that are far slower than the rest and have no like among all of
/// `steps`, in order. A cost that is seen twice is part of what the loop pays, and is not listed.
std::vector<StepApart> lone_steps(std::span<const TimedStep> steps);

}  // namespace stepbench
