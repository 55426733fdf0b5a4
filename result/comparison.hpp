#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/stats/series.hpp"

namespace stepbench {

/// A ledger row's or an op's time per step in two arms.
struct Change {
  std::string name{};
  double before_ns = 0;
  double after_ns = 0;
};

/// One arm against another.
struct Comparison {
  std::int64_t first = 0;  ///< positions in `arms`
  std::int64_t second = 1;
  /// Second over first: above 1 is slower.
  double ratio = 1;
  std::optional<stats::Interval> ratio_ci{};
  double confidence = 0.95;  ///< of that interval; higher where there are several comparisons
  double mean_ratio = 1;
  std::string verdict = "inconclusive";  ///< or slower, faster, same
  std::string statistic = "median";      ///< or mean: what `ratio` is of
  /// "processes": paired blocks in fresh processes; "in_process": in one; "saved": no pairing.
  std::string design{};
  std::int64_t processes = 0;
  /// The largest change first.
  std::vector<Change> rows{};
  std::vector<Change> ops{};
};

}  // namespace stepbench
