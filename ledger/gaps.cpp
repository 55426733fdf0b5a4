#include "stepbench/ledger/gaps.hpp"

#include <algorithm>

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

void GapFinder::add(const Segments& parts, const Step& step) {
  for (const Segment& part : parts) {
    if (part.row != Category::unattributed) continue;
    // Otherwise it continues the last slice's gap.
    if (open_.step != &step || part.start_ns != open_.span.end_ns) {
      close_gap();
      open_ = {part, &step};
    }
    open_.span.end_ns = part.end_ns;
  }
}

void GapFinder::close_gap() {
  const auto length = [](const Found& gap) { return gap.span.length_ns(); };
  if (length(open_) <= (largest_.size() < most_gaps ? 0 : length(largest_.back()))) return;
  largest_.insert(std::ranges::upper_bound(largest_, length(open_), std::greater{}, length), open_);
  if (largest_.size() > most_gaps) largest_.pop_back();
}

std::vector<Gap> GapFinder::largest(const Trace& trace) {
  close_gap();
  open_ = {};
  std::vector<Candidate> largest;
  largest.reserve(largest_.size());
  for (const Found& gap : largest_) largest.push_back({gap.span, gap.step});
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
                    .duration_ns = gap.span.length_ns(),
                    .before = name(gap.before),
                    .after = name(gap.after),
                    .within = name(gap.within)});
  }
  return gaps;
}

}  // namespace stepbench
