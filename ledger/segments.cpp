#include "stepbench/ledger/segments.hpp"

#include <limits>

namespace stepbench {

void append(Segments& segments, const Segment& segment) {
  if (segment.length_ns() <= 0) return;
  if (!segments.empty()) {
    Segment& last = segments.back();
    if (last.end_ns >= segment.start_ns && last.row == segment.row && last.rank == segment.rank &&
        last.owner == segment.owner) {
      last.end_ns = std::max(last.end_ns, segment.end_ns);
      return;
    }
  }
  segments.push_back(segment);
}

Segments clip(std::span<const Segment> segments, Ns start_ns, Ns end_ns) {
  Segments inside;
  for (auto at = std::ranges::upper_bound(segments, start_ns, {}, &Segment::end_ns);
       at != segments.end() && at->start_ns < end_ns; ++at) {
    append(inside, {std::max(at->start_ns, start_ns), std::min(at->end_ns, end_ns), at->row,
                    at->rank, at->owner});
  }
  return inside;
}

Segments overlay(std::span<const Segment> first, std::span<const Segment> second) {
  constexpr Ns never = std::numeric_limits<Ns>::max();
  constexpr Segment exhausted{never, never};
  Segments merged;
  merged.reserve(first.size() + second.size());
  Ns now = std::numeric_limits<Ns>::min();
  while (!first.empty() || !second.empty()) {
    const Segment a = first.empty() ? exhausted : first.front();
    const Segment b = second.empty() ? exhausted : second.front();
    now = std::max(now, std::min(a.start_ns, b.start_ns));
    const bool in_a = a.start_ns <= now;
    const bool in_b = b.start_ns <= now;
    const Ns until = std::min(in_a ? a.end_ns : a.start_ns, in_b ? b.end_ns : b.start_ns);
    const Segment& winner = in_a && (!in_b || a.rank >= b.rank) ? a : b;
    append(merged, {now, until, winner.row, winner.rank, winner.owner});
    now = until;
    if (!first.empty() && a.end_ns <= now) first = first.subspan(1);
    if (!second.empty() && b.end_ns <= now) second = second.subspan(1);
  }
  return merged;
}

Segments overlay_all(std::vector<Segments> layers) {
  // Overlay the layers in pairs, so that a thousand threads cost ten passes and not a thousand.
  for (std::size_t stride = 1; stride < layers.size(); stride *= 2) {
    for (std::size_t i = 0; i + stride < layers.size(); i += 2 * stride) {
      Segments other = std::move(layers[i + stride]);  // freed at the end of this turn
      if (other.empty()) continue;
      layers[i] = layers[i].empty() ? std::move(other) : overlay(layers[i], other);
    }
  }
  return layers.empty() ? Segments{} : std::move(layers.front());
}

Ns total_ns(std::span<const Segment> segments) {
  Ns total = 0;
  for (const Segment& segment : segments) total += segment.length_ns();
  return total;
}

Ns shared_ns(std::span<const Segment> first, std::span<const Segment> second) {
  return total_ns(first) + total_ns(second) - total_ns(overlay(first, second));
}

}  // namespace stepbench
