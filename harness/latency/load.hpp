#pragma once

#include <span>

#include "stepbench/harness/latency/measure_latency.hpp"

namespace stepbench {

struct Load {
  std::optional<double> rate;  ///< of Poisson arrivals; without one, a query is always waiting
  Ns duration_ns;              ///< queries arrive for this long,
  std::int64_t least_queries;  ///< or until there have been this many,
  std::int64_t most_queries;   ///< but never more than this
  /// Gives up as soon as the SLO is certain to be missed.
  bool stop_at_miss = false;
};

struct LoadRecord {
  std::vector<Query> queries;  ///< that completed, in order of arrival
  Ns elapsed_ns = 0;
  std::int64_t unserved = 0;
  bool missed = false;  ///< it gave up on the SLO
  Trace trace;
  std::exception_ptr error;
};

/// Serves queries first come, first served, with a thread for each workload; the first is this one.
///
/// There is no generator thread and no queue. A free worker takes the next arrival of the schedule,
/// and waits for it if it is still to come. So a stall cannot hold arrivals back, a backlog takes
/// no memory, and no hand-over between threads is added to the latency.
LoadRecord apply_load(const Load& load, std::span<const std::unique_ptr<Workload>> workloads,
                      const LatencyOptions& options);

}  // namespace stepbench
