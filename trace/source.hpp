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

/// Events of one category, process and thread that no rule knows.
struct UnknownEvents {
  std::string category{};
  std::string process{};
  std::string thread{};  ///< empty unless the process is known, and only this thread of it is not
  std::int64_t count = 0;
  double share = 0;       ///< of the trace's length, in which one of them was running
  bool left_out = false;  ///< otherwise they were read as ops on the host
};
STEPBENCH_FIELDS(UnknownEvents) {
  STEPBENCH_FIELD(category, first);
  STEPBENCH_FIELD(process, first);
  STEPBENCH_FIELD(thread, first);
  STEPBENCH_FIELD(count, first);
  STEPBENCH_FIELD(share, first);
  STEPBENCH_FIELD(left_out, first);
}

/// Such as "of category 'npu_op' in process 'NPU 0'".
inline std::string place_of(const UnknownEvents& events) {
  std::string text =
      events.category.empty() ? "with no category" : "of category '" + events.category + "'";
  if (!events.thread.empty()) text += " on thread '" + events.thread + "'";
  if (!events.process.empty()) text += " in process '" + events.process + "'";
  return text;
}

/// How the events of one name were classed, and by which rules.
struct Explanation {
  std::string name{};
  std::string is{};  ///< a row of the ledger, or group, step, copy, memset or ignored
  std::int64_t count = 0;
  std::vector<std::string>
      rules{};  ///< for its category, process, thread and name, where one matched
};
STEPBENCH_FIELDS(Explanation) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(is, first);
  STEPBENCH_FIELD(count, first);
  STEPBENCH_FIELD(rules, first);
}

/// What a trace file says about itself.
struct TraceSource {
  /// As docs/trace-formats.md lists them: kineto, xplane, nsys, stepbench and so on.
  std::string format{};
  /// marks, device_marks, named (by `ReadOptions::step_name`) or whole_trace.
  std::string steps_from{};
  std::optional<std::int64_t> rank{};
  std::optional<std::int64_t> world_size{};
  std::string device{};                  ///< the model of its first GPU, where it says
  std::int64_t bytes = 0;                ///< unzipped
  std::vector<Repair> repairs{};         ///< the first few of each kind; `quality` counts them all
  std::vector<std::string> warnings{};   ///< that the profiler failed or lost events
  std::vector<UnknownEvents> unknown{};  ///< the largest share first
  std::vector<Explanation> explained{};  ///< for `ReadOptions::explain`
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
