#pragma once

#include <cstdint>
#include <limits>

#include "stepbench/stats/series.hpp"

namespace stepbench::stats {

/// Decides when a growing series is long enough. It checks only each time the series has grown by
/// half, because every check risks stopping during a stretch that happens to be quiet.
class PrecisionRule {
 public:
  enum class Advice : std::uint8_t { go_on, precise, plateau };

  /// `target` is the half-width of the median's interval, as a share of the median.
  explicit PrecisionRule(double target) : target_{target} {}

  Advice check(Series samples);

 private:
  double target_;
  std::size_t next_look_ = 30;
  double best_ = std::numeric_limits<double>::infinity();
  int looks_without_gain_ = 0;
};

}  // namespace stepbench::stats
