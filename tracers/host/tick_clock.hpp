#pragma once

#include <vector>

#include "stepbench/tracers/host/span_record.hpp"

namespace stepbench::host {

/// The cycle counter where the kernel trusts it as its own clock source, else the monotonic clock.
TickSource best_tick_source();

/// Turns ticks into nanoseconds, by interpolating between instants at which both were read.
/// Frequent anchors follow the kernel as NTP adjusts the monotonic clock's rate.
class TickClock {
 public:
  explicit TickClock(TickSource source) : source_{source} { anchor(); }

  /// Reads both clocks now.
  void anchor();
  Ns last_anchor_ns() const { return anchors_.back().ns; }

  /// `anchor` must have been called at least once since construction.
  Ns to_ns(std::int64_t ticks) const;

 private:
  struct Anchor {
    std::int64_t ticks;
    Ns ns;
  };

  TickSource source_;
  std::vector<Anchor> anchors_;
};

}  // namespace stepbench::host
