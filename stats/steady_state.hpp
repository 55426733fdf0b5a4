#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "stepbench/stats/series.hpp"

namespace stepbench::stats {

enum class Shape : std::uint8_t {
  unknown,  ///< too few samples to tell
  steady,
  falling,
  rising,
  switching,  ///< between levels, each held for a while
};

std::string_view name_of(Shape shape);

struct SteadyState {
  Shape shape = Shape::unknown;
  std::size_t from = 0;  ///< the first steady sample, where the shape is `steady`
  double swing = 0;      ///< for the other shapes: the highest level over the lowest, minus 1
};

inline constexpr std::size_t fewest_for_steady_state = 16;

/// Finds where a series of times, counted from the first call, stops warming up, and whether what
/// follows holds one level. docs/statistics.md gives the method.
SteadyState find_steady_state(Series times);

}  // namespace stepbench::stats
