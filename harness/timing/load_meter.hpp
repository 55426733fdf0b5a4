#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "stepbench/support/clock.hpp"

namespace stepbench {

/// The clock ticks for which `cpus`, a sorted list, have been busy according to the text of
/// /proc/stat. An empty list stands for all.
double busy_ticks(std::string_view proc_stat, const std::vector<int>& cpus);

/// Measures how busy others keep the CPUs that this thread may run on, from when it is made.
class LoadMeter {
 public:
  LoadMeter();

  /// The mean number of CPUs that other processes, or other virtual machines, kept busy. Nothing
  /// before 50 ms have passed, because the kernel counts in ticks of 10 ms.
  std::optional<double> other_load() const;

 private:
  std::vector<int> cpus_;
  Ns start_ns_;
  double other_seconds_;
};

}  // namespace stepbench
