#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/result/latency.hpp"

namespace stepbench {

/// Waits until that time. It sleeps at first and spins at the end, because a sleep ends late.
void wait_until(Ns time_ns);

struct LatencyOptions {
  /// single, server or offline; "auto" is server with a rate or an SLO, else single.
  std::string scenario = "auto";
  /// Queries a second, for the server scenario. With an SLO and no rate, the highest is searched
  /// for.
  std::optional<double> rate{};
  std::int64_t concurrency = 1;
  /// Of the run, or of each trial of a search. Only a search lengthens it, to the queries that its
  /// SLO needs.
  std::optional<std::chrono::nanoseconds> duration{};
  std::optional<Slo> slo{};
  std::uint64_t seed = 1;  ///< of the arrivals
  /// The warm-up and the tracing. A fixed `iters` is the number of queries, in place of `duration`.
  RunOptions run{};
  /// Tests put a fake one here, to go with `run.clock`.
  void (*wait_until)(Ns) = stepbench::wait_until;
  /// Applies without a `duration`. An SLO lengthens it to the queries that it needs.
  std::chrono::nanoseconds default_duration = std::chrono::seconds{5};
  /// For a step that generates tokens: SLOs on the time to the first, on a query's mean time for
  /// each later one, and on single gaps between them. A rate must meet all SLOs.
  std::optional<Slo> slo_ttft{};
  std::optional<Slo> slo_tpot{};
  std::optional<Slo> slo_itl{};
};

/// Those on tokens, each with its `metric`.
std::vector<Slo> token_slos_of(const LatencyOptions& options);

/// The highest percentile that an SLO asks of the queries; empty without an SLO.
std::optional<double> slo_percent(const LatencyOptions& options);

/// Throws InputError for options that are out of range or at odds with each other.
void validate(const LatencyOptions& options);

/// "p99=10ms". Throws InputError.
Slo parse_slo(const std::string& text);

}  // namespace stepbench
