#pragma once

#include <vector>

#include "stepbench/ledger/replay/replay.hpp"

namespace stepbench::replay {

struct CostEdits {
  Edits edits{};
  /// By position in `Trace::costs`: how many such events the steps have on threads that count.
  std::vector<std::int64_t> events{};
  Ns sampler_ns = 0;  ///< the sampler's part of the edits, within the steps
  Ns faults_ns = 0;   ///< the same for page faults on workers
};

/// The edits that take the calibrated cost of each event, and the sampler's, out of the nodes where
/// it fell.
CostEdits without_tracers(const Graph& graph);

}  // namespace stepbench::replay
