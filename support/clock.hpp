#pragma once

#include <chrono>
#include <cstdint>

namespace stepbench {

/// Nanoseconds: an instant on the monotonic clock, or a length of time.
using Ns = std::int64_t;

/// The clock of all times in stepbench: CLOCK_MONOTONIC.
inline Ns now_ns() noexcept {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

/// The median gap between two reads of the clock: the shortest time that a step can measure.
Ns clock_cost_ns();

/// What to add to a Unix time, as profilers write them, to put it on our clock.
Ns clock_minus_unix_ns();

}  // namespace stepbench
