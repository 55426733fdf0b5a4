#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// Damage in a file that the reader repaired or skipped.
struct Repair {
  std::string kind{};                  ///< its counter in `quality`
  std::string message{};               ///< what was wrong, and what was done about it
  std::int64_t byte = 0;               ///< where the event starts, unzipped, from 0
  std::optional<std::int64_t> line{};  ///< from 1, in a text format
};
STEPBENCH_FIELDS(Repair) {
  STEPBENCH_FIELD(kind, first);
  STEPBENCH_FIELD(message, first);
  STEPBENCH_FIELD(byte, first);
  STEPBENCH_FIELD(line, first);
}

/// What a trace file says about itself.
struct TraceSource {
  /// kineto, xplane, tf1_timeline, onnxruntime, stepbench or chrome.
  std::string format{};
  /// marks, device_marks, named (by `ReadOptions::step_name`) or whole_trace.
  std::string steps_from{};
  std::optional<std::int64_t> rank{};
  std::optional<std::int64_t> world_size{};
  std::string device{};           ///< the model of its first GPU, where it says
  std::int64_t bytes = 0;         ///< unzipped
  std::vector<Repair> repairs{};  ///< the first few of each kind; `quality` counts them all
};

/// Host ranges whose names differ only in their numbers, such as "iter 1" and "iter 2". They could
/// serve as steps.
struct RepeatingRange {
  std::string name{};
  std::int64_t count = 0;  ///< without those nested in another of the stem
  Ns total_ns = 0;
};
STEPBENCH_FIELDS(RepeatingRange) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(count, first);
  STEPBENCH_FIELD(total_ns, first);
}

}  // namespace stepbench
