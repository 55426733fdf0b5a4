#include "stepbench/ledger/segments.hpp"

#include <limits>

namespace stepbench {
namespace {

// Calls `visit(start, end, winner)` for the parts of the union, in order.
template <class Visit>
void for_each_winner(std::span<const Segment> first, std::span<const Segment> second, Visit visit) {
  const Segment* a = first.data();
  const Segment* b = second.data();
  const Segment* const a_end = a + first.size();
  const Segment* const b_end = b + second.size();
  Ns now = std::numeric_limits<Ns>::min();
  while (a != a_end && b != b_end) {
    now = std::max(now, std::min(a->start_ns, b->start_ns));
    const bool in_a = a->start_ns <= now;
    const bool in_b = b->start_ns <= now;
    const Ns until = std::min(in_a ? a->end_ns : a->start_ns, in_b ? b->end_ns : b->start_ns);
    visit(now, until, in_a && (!in_b || a->rank >= b->rank) ? *a : *b);
    now = until;
    a += a->end_ns <= now ? 1 : 0;
    b += b->end_ns <= now ? 1 : 0;
  }
  for (const Segment& rest : a != a_end ? std::span{a, a_end} : std::span{b, b_end})
    visit(std::max(now, rest.start_ns), rest.end_ns, rest);
}

}  // namespace

std::span<const Segment> touching(std::span<const Segment> segments, Ns start_ns, Ns end_ns) {
  const auto first = std::ranges::upper_bound(segments, start_ns, {}, &Segment::end_ns);
  return {first, std::ranges::lower_bound(first, segments.end(), end_ns, {}, &Segment::start_ns)};
}

Segments clip(std::span<const Segment> segments, Ns start_ns, Ns end_ns) {
  segments = touching(segments, start_ns, end_ns);
  Segments inside;
  inside.reserve(segments.size());
  for (const Segment& part : segments) {
    append(inside, {std::max(part.start_ns, start_ns), std::min(part.end_ns, end_ns), part.row,
                    part.rank, part.owner});
  }
  return inside;
}

Segments overlay(std::span<const Segment> first, std::span<const Segment> second) {
  Segments merged;
  merged.reserve(first.size() + second.size());
  for_each_winner(first, second, [&](Ns start_ns, Ns end_ns, const Segment& winner) {
    append(merged, {start_ns, end_ns, winner.row, winner.rank, winner.owner});
  });
  return merged;
}

Segments overlay_on(const Segment& background, std::span<const Segment> first,
                    std::span<const Segment> second) {
  first = touching(first, background.start_ns, background.end_ns);
  second = touching(second, background.start_ns, background.end_ns);
  Segments merged;
  merged.reserve(2 * (first.size() + second.size()) + 1);
  Segment rest = background;
  for_each_winner(first, second, [&](Ns start_ns, Ns end_ns, const Segment& winner) {
    start_ns = std::clamp(start_ns, rest.start_ns, rest.end_ns);
    end_ns = std::clamp(end_ns, start_ns, rest.end_ns);
    append(merged, {rest.start_ns, start_ns, rest.row, rest.rank, rest.owner});
    append(merged, {start_ns, end_ns, winner.row, winner.rank, winner.owner});
    rest.start_ns = end_ns;
  });
  append(merged, rest);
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

Ns time_within(std::span<const Segment> segments, Ns start_ns, Ns end_ns) {
  Ns total = 0;
  for (const Segment& part : touching(segments, start_ns, end_ns))
    total += std::max<Ns>(std::min(part.end_ns, end_ns) - std::max(part.start_ns, start_ns), 0);
  return total;
}

Ns shared_ns(std::span<const Segment> first, std::span<const Segment> second) {
  Ns either_ns = 0;
  for_each_winner(first, second,
                  [&](Ns start_ns, Ns end_ns, const Segment&) { either_ns += end_ns - start_ns; });
  return total_ns(first) + total_ns(second) - either_ns;
}

}  // namespace stepbench
