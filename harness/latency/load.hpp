#pragma once

#include <span>

#include "stepbench/harness/latency/latency_options.hpp"
#include "stepbench/harness/workload.hpp"
#include "stepbench/result/measurement.hpp"

namespace stepbench {

struct Load {
  std::optional<double> rate;  ///< of Poisson arrivals; without one, a query is always waiting
  Ns duration_ns;              ///< queries arrive for this long,
  std::int64_t least_queries;  ///< or until there have been this many, where that is above 0,
  std::int64_t most_queries;   ///< but never more than this
  std::uint64_t seed = 1;      ///< of the arrivals
  /// Gives up as soon as the SLO is certain to be missed.
  bool stop_at_miss = false;
};

/// The number of queries that arrive at that rate in that time, and at least one.
std::int64_t arrivals_in(Ns duration_ns, double rate);

/// Serves queries first come, first served, with a thread for each workload; the first is this one.
///
/// There is no generator thread and no queue. A free worker takes the next arrival of the schedule,
/// and waits for it if it is still to come. So a stall cannot hold arrivals back, a backlog takes
/// no memory, and no hand-over between threads is added to the latency.
///
/// Its calls are added to `facts`.
/// If a query throws, they are marked incomplete, and only the queries that had ended before
/// that one began are kept: handling the error can delay the others.
ServedLoad apply_load(const Load& load, std::span<const std::unique_ptr<Workload>> workloads,
                      const LatencyOptions& options, Facts& facts);

}  // namespace stepbench
