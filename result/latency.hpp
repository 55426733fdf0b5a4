#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/stats/summary.hpp"
#include "stepbench/support/clock.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// A service level objective, such as p99 within 10 ms, and what became of it.
struct Slo {
  double percent = 99;
  double limit_ns = 0;
  bool met = false;
  std::optional<double> measured_ns{};   ///< empty with too few queries, or if the run failed
  std::optional<double> highest_rate{};  ///< that a search found and then confirmed
  std::string metric = "latency";        ///< or, for generated tokens, ttft, tpot or itl
};
STEPBENCH_FIELDS(Slo) {
  STEPBENCH_FIELD(metric, first);
  STEPBENCH_FIELD(percent, first);
  STEPBENCH_FIELD(limit_ns, first);
  STEPBENCH_FIELD(met, first);
  STEPBENCH_FIELD(measured_ns, first);
  STEPBENCH_FIELD(highest_rate, first);
}

/// One rate that a search tried.
struct RateTrial {
  double rate = 0;
  std::optional<double> latency_ns{};  ///< what the first SLO measured
  bool met = false;
  bool confirmation = false;  ///< a run with new arrivals, to check the rate that was found
};
STEPBENCH_FIELDS(RateTrial) {
  STEPBENCH_FIELD(rate, first);
  STEPBENCH_FIELD(latency_ns, first);
  STEPBENCH_FIELD(met, first);
  STEPBENCH_FIELD(confirmation, first);
}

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
STEPBENCH_FIELDS(SweepPoint) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(throughput, first);
  STEPBENCH_FIELD(median_ns, first);
  STEPBENCH_FIELD(tail_ns, first);
  STEPBENCH_FIELD(meets_slo, first);
  STEPBENCH_FIELD(on_frontier, first);
  STEPBENCH_FIELD(best, first);
}

/// Something that takes longer, or happens more often, in the slowest queries.
struct TailCause {
  std::string kind{};  ///< op, queueing, lateness, preemption, page_faults or no_op
  std::string name{};
  double typical = 0;  ///< per query: nanoseconds, or the count of page faults
  double slow = 0;
};
STEPBENCH_FIELDS(TailCause) {
  STEPBENCH_FIELD(kind, first);
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(typical, first);
  STEPBENCH_FIELD(slow, first);
}

/// The slowest 1% of the queries that have a ledger, against the middle fifth.
struct Tail {
  std::int64_t queries = 0;  ///< in the slow group
  double typical_ns = 0;
  double slow_ns = 0;
  std::vector<TailCause> causes{};  ///< the largest first
};
STEPBENCH_FIELDS(Tail) {
  STEPBENCH_FIELD(queries, first);
  STEPBENCH_FIELD(typical_ns, first);
  STEPBENCH_FIELD(slow_ns, first);
  STEPBENCH_FIELD(causes, first);
}

/// What `bench latency` adds to a result, whose samples are the queries' latencies.
struct Latency {
  std::string scenario = "single";  ///< or server, offline
  std::int64_t concurrency = 1;
  double queries_per_second = 0;  ///< completed

  // For the server scenario. A latency is queueing + lateness + service.
  std::optional<double> rate{};         ///< offered
  std::optional<double> utilisation{};  ///< that rate over what the workers can do
  bool overloaded = false;
  std::int64_t unserved = 0;                 ///< how many were still waiting when the run ended
  std::optional<stats::Summary> queueing{};  ///< waiting for a free worker
  /// How late the load generator started a query on a free worker.
  std::optional<stats::Summary> lateness{};
  std::optional<stats::Summary> service{};

  std::optional<Slo> slo{};
  std::vector<Slo> token_slos{};
  std::vector<RateTrial> trials{};
  std::vector<SweepPoint> sweep{};
  std::optional<Tail> tail{};
  std::optional<Tail> traced_tail{};  ///< in the traced pass, which sees inside a framework's call
};
STEPBENCH_FIELDS(Latency) {
  STEPBENCH_FIELD(scenario, first);
  STEPBENCH_FIELD(concurrency, first);
  STEPBENCH_FIELD(queries_per_second, first);
  STEPBENCH_FIELD(rate, first);
  STEPBENCH_FIELD(utilisation, first);
  STEPBENCH_FIELD(overloaded, first);
  STEPBENCH_FIELD(unserved, first);
  STEPBENCH_FIELD(queueing, first);
  STEPBENCH_FIELD(lateness, first);
  STEPBENCH_FIELD(service, first);
  STEPBENCH_FIELD(slo, first);
  STEPBENCH_FIELD(token_slos, first);
  STEPBENCH_FIELD(trials, first);
  STEPBENCH_FIELD(sweep, first);
  STEPBENCH_FIELD(tail, first);
  STEPBENCH_FIELD(traced_tail, first);
}

/// The SLO on the latency, if there is one, and then those on tokens.
inline std::vector<Slo> all_slos(const std::optional<Slo>& slo, std::vector<Slo> token_slos) {
  if (slo) token_slos.insert(token_slos.begin(), *slo);
  return token_slos;
}

inline std::vector<Slo> all_slos(const Latency& latency) {
  return all_slos(latency.slo, latency.token_slos);
}

inline bool all_met(const std::vector<Slo>& slos) { return std::ranges::all_of(slos, &Slo::met); }

}  // namespace stepbench
