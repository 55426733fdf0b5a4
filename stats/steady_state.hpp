#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "stepbench/stats/precision.hpp"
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
  std::size_t from = 0;  ///< the first sample after the warm-up. `shape` is that of the rest
  double swing = 0;      ///< unless steady: the highest level over the lowest, minus 1
  /// Whether it rises or falls little by little, up to its end, and not by one shift.
  bool gradual = false;
};

inline constexpr std::size_t fewest_for_steady_state = 16;

/// Finds where a series of times, counted from the first call, stops warming up, and whether what
/// follows holds one level. Small changes count if they move the figures by more than the share
/// `precision`. docs/statistics.md gives the method.
SteadyState find_steady_state(Series times, double precision = default_precision);

/// The same where only the last `count` of the times are measured steps, and the others their
/// warm-up, whose own unsteadiness may do no harm. `from` counts from the first of `all`.
SteadyState judge_measured(Series all, std::size_t count, double precision);

/// By what share the figures of `times` differ from those of `part` of them: the median, or the
/// mean of the levels that the series holds, whichever differs more.
double figures_differ_by(Series times, Series part);

/// How much longer each of `times` is than the one before, by a line that ignores outliers.
double slope_of(Series times);

}  // namespace stepbench::stats
