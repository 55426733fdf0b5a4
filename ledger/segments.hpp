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
inline void append(Segments& segments, Segment segment) {
  if (segment.length_ns() <= 0) return;
  if (!segments.empty()) {
    Segment& last = segments.back();
    if (last.end_ns >= segment.start_ns && last.row == segment.row && last.rank == segment.rank &&
        last.owner == segment.owner) {
      last.end_ns = std::max(last.end_ns, segment.end_ns);
      return;
    }
  }
  // Member by member: copying a struct that was just built stalls the CPU for longer than all else.
  Segment& added = segments.emplace_back();
  added.start_ns = segment.start_ns;
  added.end_ns = segment.end_ns;
  added.row = segment.row;
  added.rank = segment.rank;
  added.owner = segment.owner;
}

/// Those of `segments` that reach into [start_ns, end_ns), uncut.
std::span<const Segment> touching(std::span<const Segment> segments, Ns start_ns, Ns end_ns);

/// The parts of `segments` within [start_ns, end_ns).
Segments clip(std::span<const Segment> segments, Ns start_ns, Ns end_ns);

/// The union of both. Where they overlap, the higher rank wins, and `first` wins a tie.
Segments overlay(std::span<const Segment> first, std::span<const Segment> second);

/// The same within the time of `background`, which gets what neither claims.
Segments overlay_on(const Segment& background, std::span<const Segment> first,
                    std::span<const Segment> second);

/// The same for any number of layers.
Segments overlay_all(std::vector<Segments> layers);

Ns total_ns(std::span<const Segment> segments);

/// The time that `segments` cover within [start_ns, end_ns).
Ns time_within(std::span<const Segment> segments, Ns start_ns, Ns end_ns);

/// The time that both cover.
Ns shared_ns(std::span<const Segment> first, std::span<const Segment> second);

}  // namespace stepbench
