#pragma once

#include <cstdint>
#include <vector>

#include "stepbench/support/clock.hpp"

namespace stepbench {

/// Consecutive steps with a wait for the device before and after them.
struct TimedBlock {
  std::int64_t steps = 0;
  Ns wall_ns = 0;    ///< from the first step's start to the end of the wait
  Ns host_ns = 0;    ///< in the steps, without the wait
  Ns upkeep_ns = 0;  ///< the harness's own time between them
};

/// Finds a loop's period from blocks of steps.
///
/// A block of n steps takes n periods, and once the time in which host and device cannot overlap:
/// the device starts late, and the host waits at the end. A block of one step, next to a longer
/// one, shows how long that is, and it is taken out.
class BlockShares {
 public:
  /// The time that a loop would need for the steps of both. `single` has one step, or none.
  double total_ns(const TimedBlock& single, const TimedBlock& block);

 private:
  double without_ends(const TimedBlock& block) const;

  std::vector<double> ends_ns_;  // the latest estimates
};

}  // namespace stepbench
