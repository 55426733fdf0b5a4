#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "stepbench/result/compute.hpp"
#include "stepbench/stats/precision.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"

namespace stepbench {

struct AnalyzeOptions {
  ReadOptions read{};
  /// The user's own timing of one step. What the trace does not cover becomes a gap of its own.
  std::optional<std::chrono::nanoseconds> wall{};
  /// How many ranks are read at once; 0 for one on each CPU.
  std::int64_t jobs = 0;
  /// Whether the result holds the trace, to save it. With several ranks, it is the slowest rank's.
  bool keep_trace = true;
  /// A warm-up or a shift of level that moves the figures by more than this share is reported.
  double precision = stats::default_precision;
  GivenPeaks peaks{};
};

}  // namespace stepbench
