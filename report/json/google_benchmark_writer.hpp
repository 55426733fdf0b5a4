#pragma once

#include <iosfwd>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Writes the result as Google Benchmark would, for compare.py and for dashboards. Each arm of a
/// comparison is a benchmark, and each fresh process a repetition. `real_time` is the mean, as in
/// Google Benchmark; the median and the ledger's rows are counters.
void write_google_benchmark_json(const Result& result, std::ostream& out);

}  // namespace stepbench
