#pragma once

#include <optional>
#include <string_view>

#include "stepbench/stats/series.hpp"

namespace stepbench::stats {

/// The figure of a series that a verdict goes by.
struct Statistic {
  /// Of a quantile: 0.5 is the median. Empty for the mean.
  std::optional<double> probability{};

  /// Needs at least one observation.
  double of(Series series) const {
    return probability ? quantile(series, *probability) : mean(series);
  }
};

/// Reads "mean", "median", or a percentile such as "p99" or "p99.9". Nothing for any other name.
std::optional<Statistic> statistic_named(std::string_view name);

}  // namespace stepbench::stats
