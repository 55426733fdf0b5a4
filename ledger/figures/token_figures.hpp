#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "stepbench/result/measurement.hpp"

namespace stepbench {

/// The times of the steps that produced tokens.
struct TokenSeries {
  struct Request {
    double latency_ns = 0;
    double ttft_ns = 0;
    std::optional<double> tpot_ns{};
  };

  std::vector<Request> requests{};
  std::vector<double> gaps_ns{};
  double tokens = 0;
  double elapsed_ns = 0;

  /// For "ttft", "tpot" or "itl".
  std::vector<double> times_of(std::string_view metric) const;
};

/// Of the measured steps.
TokenSeries token_series(const Trace& trace);

/// The gaps are those of the queries that are in the load's trace.
TokenSeries token_series(const ServedLoad& load);

std::optional<Tokens> token_figures(const TokenSeries& series);

/// Requests a second that kept to every limit that applies to single requests.
double goodput_of(const TokenSeries& series, const std::vector<Slo>& slos);

}  // namespace stepbench
