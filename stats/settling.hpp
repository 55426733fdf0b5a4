#pragma once

#include <cstddef>
#include "stepbench/stats/series.hpp"

namespace stepbench::stats {

struct Settling {
  /// The number of values at the start that lie apart from the final level. Half of them, where
  /// there is no final level.
  std::size_t cut = 0;
  /// How far the series still moved in its second half, if it has not come to rest. Else 0.
  double drift = 0;
};

/// Judges the logarithms of one arm's time over another's, turn after turn. Pairing has taken the
/// machine's noise out of them, so a change of 2% shows, in either direction.
Settling judge_settling(Series log_ratios);

}  // namespace stepbench::stats
