#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/settings.hpp"
#include "stepbench/stats/summary.hpp"
#include "stepbench/support/clock.hpp"

namespace stepbench {

struct Query {
  Ns arrival_ns;  ///< as scheduled
  Ns ready_ns;    ///< when it had arrived and a worker was free
  Ns start_ns;
  Ns end_ns;
  std::int64_t index;
};

/// A service level objective, such as p99 within 10 ms, and what became of it.
struct Slo {
  double percent = 99;
  double limit_ns = 0;
  bool met = false;
  std::optional<double> measured_ns{};   ///< empty where there were too few queries
  std::optional<double> highest_rate{};  ///< that met it, where a search found one
};

/// One rate that a search tried.
struct RateTrial {
  double rate = 0;
  std::optional<double> latency_ns{};  ///< at the SLO's percentile
  bool met = false;
};

/// One setting of a sweep.
struct SweepPoint {
  std::string name{};     ///< "batch=8 threads=2"
  double throughput = 0;  ///< in the unit of the result's `throughput`
  double median_ns = 0;
  std::optional<double> tail_ns{};  ///< at the SLO's percentile, else p99
  std::optional<bool> meets_slo{};
  bool on_frontier = false;  ///< no other point has both more throughput and less latency
  bool best = false;         ///< the one that the rest of the result describes
};

/// Something that takes longer, or happens more often, in the slowest queries.
struct TailCause {
  std::string kind{};  ///< op, queueing, lateness, preemption, page_faults or no_op
  std::string name{};
  double typical = 0;  ///< per query: nanoseconds, or the count of page faults
  double slow = 0;
};

/// The slowest 1% of the queries that have a ledger, against the middle fifth.
struct Tail {
  std::int64_t queries = 0;  ///< in the slow group
  double typical_ns = 0;
  double slow_ns = 0;
  std::vector<TailCause> causes{};  ///< the largest first
};

/// What `bench latency` adds to a result, whose samples are the queries' latencies.
struct Latency {
  std::string scenario = "single";  ///< or server, offline
  std::int64_t concurrency = 1;
  double queries_per_second = 0;  ///< completed

  // For the server scenario. A latency is queueing + lateness + service.
  std::optional<double> rate{};         ///< offered
  std::optional<double> utilisation{};  ///< that rate over what the workers can do
  bool overloaded = false;
  std::int64_t unserved = 0;  ///< about how many were still waiting when the run gave up
  std::optional<stats::Summary> queueing{};  ///< waiting for a free worker
  std::optional<stats::Summary>
      lateness{};  ///< the load generator's, in starting a query on a free worker
  std::optional<stats::Summary> service{};

  std::optional<Slo> slo{};
  std::vector<RateTrial> trials{};
  std::vector<SweepPoint> sweep{};
  std::optional<Tail> tail{};
  std::optional<Tail> traced_tail{};  ///< in the traced pass, which sees inside a framework's call
};

}  // namespace stepbench
