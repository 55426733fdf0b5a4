#pragma once

#include <vector>

#include "stepbench/ledger/segments.hpp"
#include "stepbench/result/diagnosis.hpp"

namespace stepbench {

/// Finds the longest stretches of the steps that no event accounts for.
class GapFinder {
 public:
  /// Takes the partition of each step, or of each slice of it, in order. `step` must outlive this.
  void add(const Segments& parts, const Step& step);
  /// The longest first, with the events around each.
  std::vector<Gap> largest(const Trace& trace);

 private:
  struct Found {
    Segment span;
    const Step* step = nullptr;
  };

  void close_gap();

  Found open_;
  std::vector<Found> largest_;
};

}  // namespace stepbench
