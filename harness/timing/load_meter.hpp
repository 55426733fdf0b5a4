#pragma once

#include <optional>

#include "stepbench/support/clock.hpp"

namespace stepbench {

/// Measures how busy the rest of the machine is, from when it is made.
class LoadMeter {
 public:
  LoadMeter();

  /// CPUs kept busy, on average, by anything but this process and its finished children, the
  /// hypervisor's other guests included. Nothing below 50 ms, as the kernel counts in ticks of 10.
  std::optional<double> other_load() const;

 private:
  Ns start_ns_;
  double other_seconds_;
};

}  // namespace stepbench
