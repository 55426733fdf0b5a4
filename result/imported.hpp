#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/fields.hpp"
#include "stepbench/trace/category.hpp"
#include "stepbench/trace/source.hpp"

namespace stepbench {

/// A step that has a ledger, but is not in `samples_ns` and the statistics.
struct LeftOutStep {
  std::int64_t index = 0;
  std::string name{};
  std::string reason{};
};
STEPBENCH_FIELDS(LeftOutStep) {
  STEPBENCH_FIELD(index, first);
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(reason, first);
}

/// The file that a result was made from.
struct Imported : TraceSource {
  std::string path{};
  std::vector<std::string> step_names{};  ///< one for each of the result's `steps`
  std::vector<LeftOutStep> left_out{};
  std::vector<RepeatingRange> suggested_steps{};  ///< where the whole trace is the step
  /// What the user's own timing adds to the steps, in all. It is part of `unattributed`.
  std::optional<Ns> outside_timeline_ns{};
};
STEPBENCH_FIELDS(Imported) {
  STEPBENCH_FIELD(path, first);
  STEPBENCH_FIELD(format, first);
  STEPBENCH_FIELD(bytes, first);
  STEPBENCH_FIELD(rank, first);
  STEPBENCH_FIELD(world_size, first);
  STEPBENCH_FIELD(device, first);
  STEPBENCH_FIELD(steps_from, first);
  STEPBENCH_FIELD(step_names, first);
  STEPBENCH_FIELD(left_out, first);
  STEPBENCH_FIELD(suggested_steps, first);
  STEPBENCH_FIELD(outside_timeline_ns, first);
  STEPBENCH_FIELD(repairs, first);
  STEPBENCH_FIELD(warnings, first);
  STEPBENCH_FIELD(unknown, first);
  STEPBENCH_FIELD(explained, first);
}

/// One rank's part in a step.
struct RankInStep {
  std::int64_t rank = 0;
  Ns wall_ns = 0;
  Ns collective_ns = 0;  ///< its ledger's row: communication that no compute hides
  /// That, beyond the least of any rank: time spent waiting for the others.
  Ns waiting_ns = 0;
};
STEPBENCH_FIELDS(RankInStep) {
  STEPBENCH_FIELD(rank, first);
  STEPBENCH_FIELD(wall_ns, first);
  STEPBENCH_FIELD(collective_ns, first);
  STEPBENCH_FIELD(waiting_ns, first);
}

/// The rank that took the longest over a step outside collectives, where the others wait for it.
struct Straggler {
  std::int64_t step = 0;
  std::int64_t rank = 0;
  Ns excess_ns = 0;  ///< over the median of the other ranks; 0 where none stands out
  /// The row in which it exceeds the median of the others the most, and by how much.
  Category cause = Category::unattributed;
  Ns cause_ns = 0;
  std::vector<RankInStep> ranks{};
};
STEPBENCH_FIELDS(Straggler) {
  STEPBENCH_FIELD(step, first);
  STEPBENCH_FIELD(rank, first);
  STEPBENCH_FIELD(excess_ns, first);
  STEPBENCH_FIELD(cause, first);
  STEPBENCH_FIELD(cause_ns, first);
  STEPBENCH_FIELD(ranks, first);
}

}  // namespace stepbench
