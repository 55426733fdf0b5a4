#pragma once

#include <optional>

#include "stepbench/support/clock.hpp"

namespace stepbench {

/// Measures how busy the rest of the machine is, from when it is made.
class LoadMeter {
 public:
  LoadMeter();

  /// The mean number of CPUs that other processes, or other virtual machines, kept busy. Nothing
  /// before 50 ms have passed, because the kernel counts in ticks of 10 ms.
  std::optional<double> other_load() const;

 private:
  Ns start_ns_;
  double other_seconds_;
};

}  // namespace stepbench
