#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stepbench/result/latency.hpp"

namespace stepbench {

/// A percentile is empty with too few values.
struct TokenTimes {
  std::int64_t count = 0;
  double median_ns = 0;
  double mean_ns = 0;
  std::optional<double> p90_ns{};
  std::optional<double> p99_ns{};
};
STEPBENCH_FIELDS(TokenTimes) {
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(median_ns, mean);
  STEPBENCH_FIELD(mean_ns, mean);
  STEPBENCH_FIELD(p90_ns, mean);
  STEPBENCH_FIELD(p99_ns, mean);
}

/// For steps that generate tokens. The definitions are vLLM's.
struct Tokens {
  double per_step = 0;
  double per_second = 0;
  TokenTimes ttft{};                 ///< to the first token; under load, from the query's arrival
  std::optional<TokenTimes> itl{};   ///< each gap between two tokens
  std::optional<TokenTimes> tpot{};  ///< each step's mean gap
  /// Queries a second that were within every limit on their latency, `ttft` and `tpot`.
  std::optional<double> goodput{};
};
STEPBENCH_FIELDS(Tokens) {
  STEPBENCH_FIELD(per_step, mean);
  STEPBENCH_FIELD(per_second, mean);
  STEPBENCH_FIELD(ttft, each);
  STEPBENCH_FIELD(itl, each);
  STEPBENCH_FIELD(tpot, each);
  STEPBENCH_FIELD(goodput, first);
}

}  // namespace stepbench
