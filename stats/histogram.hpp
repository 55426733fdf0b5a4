#pragma once

#include <cstdint>
#include <vector>

#include "stepbench/stats/series.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench::stats {

/// Counts in bins of equal width from `low_ns` to `high_ns`. Extreme samples are counted
/// separately, since including them would squeeze all the others into one bin.
struct Histogram {
  double low_ns = 0;
  double high_ns = 0;
  std::vector<std::int64_t> counts{};
  std::int64_t below = 0;
  std::int64_t above = 0;
};
STEPBENCH_FIELDS(Histogram) {
  STEPBENCH_FIELD(low_ns, first);
  STEPBENCH_FIELD(high_ns, first);
  STEPBENCH_FIELD(counts, first);
  STEPBENCH_FIELD(below, first);
  STEPBENCH_FIELD(above, first);
}

Histogram histogram(Series sorted, std::size_t bins);

}  // namespace stepbench::stats
