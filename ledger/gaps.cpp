#include "stepbench/ledger/gaps.hpp"

#include <algorithm>

#include "stepbench/ledger/slices.hpp"

namespace stepbench {
namespace {

constexpr std::size_t most_gaps = 10;

struct Candidate {
  Segment span;
  const Step* step = nullptr;
  const Event* before = nullptr;
  const Event* after = nullptr;
  const Event* within = nullptr;

  // Where several events end or start together, the outermost is the most useful name.
  void consider(const Event& event) {
    if (event.category == Category::group) {
      const bool around = event.start_ns <= span.start_ns && span.end_ns <= event.end_ns;
      if (around && (within == nullptr || event.start_ns >= within->start_ns)) within = &event;
    } else if (event.end_ns == span.start_ns && span.start_ns != step->start_ns) {
      if (before == nullptr || event.start_ns < before->start_ns) before = &event;
    } else if (event.start_ns == span.end_ns && span.end_ns != step->end_ns) {
      if (after == nullptr || event.end_ns > after->end_ns) after = &event;
    }
  }
};

}  // namespace

std::vector<Gap> largest_gaps(const Trace& trace, const Partition& partition,
                              std::span<const Step> steps, std::span<const StepLedger> ledgers) {
  const auto length = [](const Candidate& gap) { return gap.span.length_ns(); };
  std::vector<Candidate> largest;
  const auto bar = [&] { return largest.size() < most_gaps ? 0 : length(largest.back()); };
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (ledgers[i].ledger_ns[Category::unattributed].value_or(0) <= bar()) continue;
    Segment gap{steps[i].start_ns, steps[i].start_ns};
    const auto offer = [&] {
      if (gap.length_ns() <= bar()) return;
      largest.insert(std::ranges::upper_bound(largest, gap.length_ns(), std::greater{}, length),
                     {gap, &steps[i]});
      if (largest.size() > most_gaps) largest.pop_back();
    };
    for (const Step& slice : slices_of(steps[i], trace)) {
      for (const Segment& part : partition.of(slice)) {
        if (part.row != Category::unattributed) continue;
        if (part.start_ns != gap.end_ns) {  // else it continues the last slice's gap
          offer();
          gap = part;
        }
        gap.end_ns = part.end_ns;
      }
    }
    offer();
  }

  for (const Event& event : trace.events) {
    const TrackRole role = trace.tracks[event.track].role;
    for (Candidate& gap : largest) {
      if (event.end_ns < gap.span.start_ns || event.start_ns > gap.span.end_ns) continue;
      if (event.track == gap.step->track || role == TrackRole::worker ||
          role == TrackRole::device) {
        gap.consider(event);
      }
    }
  }

  const auto name = [&](const Event* event) { return event ? trace.names[event->name] : ""; };
  std::vector<Gap> gaps;
  gaps.reserve(largest.size());
  for (const Candidate& gap : largest) {
    gaps.push_back({.step = gap.step->index,
                    .offset_ns = gap.span.start_ns - gap.step->start_ns,
                    .duration_ns = length(gap),
                    .before = name(gap.before),
                    .after = name(gap.after),
                    .within = name(gap.within)});
  }
  return gaps;
}

}  // namespace stepbench
