#pragma once

#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench::formats {

/// Spreads ranges over rows so that those of one row nest, as trace viewers require. Give it the
/// ranges by start, each before those inside it. Each takes O(log rows) time.
class NestedRows {
 public:
  /// The row for a range, counted from 0. A new row has the next number.
  std::size_t place(Ns start, Ns end);

 private:
  bool try_row(std::size_t row, Ns start, Ns end);

  std::vector<std::vector<Ns>> open_ends_;      // of each row, the outermost range first
  std::set<std::pair<Ns, std::size_t>> later_;  // the rows beyond the first few, by when they end
  std::size_t last_ = 0;
};

}  // namespace stepbench::formats
