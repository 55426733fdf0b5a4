#pragma once

#include <algorithm>

#include "stepbench/result/checks.hpp"

namespace stepbench::testing {

inline bool slower_by_more_than(Result result, double limit) {
  apply_gate(limit, result);
  return std::ranges::count(checks_of(result), BenchmarkCheck::Status::slower,
                            &BenchmarkCheck::status) > 0;
}

}  // namespace stepbench::testing
