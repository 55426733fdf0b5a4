#pragma once

#include <cstddef>
#include "stepbench/result/round.hpp"

namespace stepbench {

struct PairedRatio {
  Comparison comparison;  ///< with its ratio, its interval and its method, but no verdict yet
  /// The logarithm of the factor by which rare slow calls would change the ratio, if they are
  /// unlikely to be the machine's but too few to go by. Else 0.
  double unproven_stalls = 0;
  /// The same on weaker evidence, and also where the ratio already counts them. More calls would
  /// settle it.
  double possible_stalls = 0;
};

/// The time of `arm` over that of the first. A round in fresh processes gives one value of the
/// ratio. A single round in this process gives up to ten, one for each successive part. Every round
/// must have a turn. docs/comparisons.md gives the method.
PairedRatio paired_ratio(const Rounds& all, std::size_t arm);

}  // namespace stepbench
