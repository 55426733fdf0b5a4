#pragma once

#include <vector>

#include "stepbench/ledger/replay/replay.hpp"

namespace stepbench::replay {

/// A node's part in a critical path.
struct PathStretch {
  NodeId node = 0;
  Ns length_ns = 0;
  bool inferred = false;  ///< the path came to it over an edge that the trace does not record
};

/// The chain of work that ends the step, from its end back to its start. The lengths sum to the
/// step's length in the schedule.
std::vector<PathStretch> critical_path(const Schedule& schedule, const Step& step);

}  // namespace stepbench::replay
