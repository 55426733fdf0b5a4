#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "stepbench/trace/nesting.hpp"
#include "stepbench/trace/trace_index.hpp"

namespace stepbench::attribution {

inline constexpr EventIndex no_event = TraceIndex::no_event;

/// The innermost event of one track at every instant. Only one thread may use it.
class Timeline {
 public:
  /// It lasts until the next one starts.
  struct Stretch {
    Ns start_ns;
    EventIndex event;
    /// On a step's thread: names this position in the step, alike in each step that runs alike.
    std::uint32_t spot = 0;
  };

  /// A new stretch also begins at each of `cuts`, which are in order.
  Timeline(const Trace& trace, std::span<const EventIndex> order, std::span<const Ns> cuts) {
    stretches_.reserve(2 * order.size() + cuts.size() + 3);
    auto cut = cuts.begin();
    const auto begin = [&](Ns time, EventIndex event) {
      for (; cut != cuts.end() && *cut <= time; ++cut) add(*cut, stretches_.back().event);
      add(time, event);
    };
    Ns end_ns = stretches_.back().start_ns;
    for_each_innermost(
        trace, order, [](const Event& event) { return event.kind != EventKind::off_cpu; },
        [&](Ns start, Ns end, const Event& event) {
          if (start > end_ns) begin(end_ns, no_event);
          begin(start, static_cast<EventIndex>(&event - trace.events.data()));
          end_ns = end;
        });
    begin(end_ns, no_event);
    begin(std::numeric_limits<Ns>::max(), no_event);
  }

  const Stretch& at(Ns time) const {
    // Most questions are about a time just after the last one.
    const std::size_t near_end = std::min(last_asked_ + 8, stretches_.size() - 1);
    const bool near =
        stretches_[last_asked_].start_ns <= time && time < stretches_[near_end].start_ns;
    if (!near) {
      last_asked_ = std::ranges::upper_bound(stretches_, time, {}, &Stretch::start_ns) -
                    stretches_.begin() - 1;
    }
    while (near && stretches_[last_asked_ + 1].start_ns <= time) ++last_asked_;
    return stretches_[last_asked_];
  }

  /// Calls `visit(start, end, stretch)` for the parts of the stretches within that time.
  template <class Visit>
  void for_each(Ns start_ns, Ns end_ns, Visit visit) const {
    for (const Stretch* stretch = &at(start_ns); stretch->start_ns < end_ns; ++stretch)
      visit(std::max(stretch->start_ns, start_ns), std::min(stretch[1].start_ns, end_ns), *stretch);
  }

  std::span<Stretch> stretches() { return stretches_; }

 private:
  void add(Ns time, EventIndex event) {
    if (stretches_.back().start_ns == time) stretches_.pop_back();
    Stretch& added = stretches_.emplace_back();
    added.start_ns = time;
    added.event = event;
  }

  std::vector<Stretch> stretches_{{std::numeric_limits<Ns>::min(), no_event}};
  mutable std::size_t last_asked_ = 0;
};

}  // namespace stepbench::attribution
