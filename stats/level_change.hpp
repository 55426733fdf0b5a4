#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "stepbench/stats/series.hpp"

namespace stepbench::stats {

/// How the level of a series changes. Levels are differences of logarithms, so 0.01 is 1%.
struct LevelChange {
  enum class Kind : std::uint8_t {
    shift,      ///< from one level to another, at once
    settling,   ///< gradually, towards the level at the end
    drift,      ///< gradually, and still at the end
    excursion,  ///< to another level and back
  };
  Kind kind = Kind::shift;
  double size = 0;        ///< positive if the series gets slower
  std::size_t start = 0;  ///< the first sample of an excursion
  std::size_t end = 0;    ///< the first sample after it
};

/// The change of level that best explains `logs`, the logarithms of times, if their noise cannot.
/// A gradual one ends where less than `negligible` of it is left. Single slow samples and those
/// that recur every few steps are no change of level.
std::optional<LevelChange> find_level_change(Series logs, double negligible);

/// The level of each block of `length` samples. Samples that fill no block are left off the end.
std::vector<double> block_levels(Series series, std::size_t length);

/// A length that divides `samples` into at most 64 blocks.
std::size_t block_length(std::size_t samples);

}  // namespace stepbench::stats
