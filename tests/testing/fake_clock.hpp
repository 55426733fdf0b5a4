#pragma once

#include <algorithm>

#include "stepbench/harness/latency/latency_options.hpp"

namespace stepbench::testing {

/// Time that passes only when a test's step adds to it.
inline Ns fake_now_ns = 1'000'000'000;

inline RunOptions on_fake_clock(RunOptions options) {
  options.trace = false;
  options.clock = [] { return fake_now_ns; };
  return options;
}

inline LatencyOptions load_on_fake_clock(LatencyOptions options) {
  options.run = on_fake_clock(options.run);
  options.wait_until = [](Ns time) { fake_now_ns = std::max(fake_now_ns, time); };
  return options;
}

/// Keeps the CPU busy for a real time: a planted cost.
inline void spin(std::chrono::nanoseconds time) {
  const Ns until = now_ns() + time.count();
  while (now_ns() < until) {
  }
}

}  // namespace stepbench::testing
