#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// A half-open stretch of time and the row that it goes to.
struct Segment {
  Ns start_ns = 0;
  Ns end_ns = 0;
  Category row = Category::unattributed;
  /// Between two claims to one instant, the higher rank wins.
  std::uint8_t rank = 0;
  TrackId owner = 0;  ///< the thread or stream that made the claim, where that is kept

  Ns length_ns() const { return end_ns - start_ns; }
};

/// Disjoint and in order of time.
using Segments = std::vector<Segment>;

/// Appends `segment`, or extends the last one if they touch and have the same row, rank and owner.
/// Skips an empty segment.
void append(Segments& segments, const Segment& segment);

/// The parts of `segments` within [start_ns, end_ns).
Segments clip(std::span<const Segment> segments, Ns start_ns, Ns end_ns);

/// The union of both. Where they overlap, the higher rank wins, and `first` wins a tie.
Segments overlay(std::span<const Segment> first, std::span<const Segment> second);

/// The same for any number of layers.
Segments overlay_all(std::vector<Segments> layers);

Ns total_ns(std::span<const Segment> segments);

/// The time that both cover.
Ns shared_ns(std::span<const Segment> first, std::span<const Segment> second);

}  // namespace stepbench
