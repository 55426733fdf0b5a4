#pragma once

#include <algorithm>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench::breakdown {

/// Where in a trace the tracers' cost was taken out.
class Savings {
 public:
  /// A track's stretches must come in order of time.
  void add(TrackId track, Ns start_ns, Ns end_ns, Ns saved_ns) {
    by_track_.resize(std::max<std::size_t>(by_track_.size(), track + 1));
    std::vector<Stretch>& own = by_track_[track];
    own.push_back({start_ns, end_ns, (own.empty() ? 0 : own.back().saved_so_far_ns) + saved_ns});
  }

  double within(TrackId track, Ns start_ns, Ns end_ns) const {
    return track < by_track_.size() ? until(track, end_ns) - until(track, start_ns) : 0;
  }

 private:
  struct Stretch {
    Ns start_ns;
    Ns end_ns;
    Ns saved_so_far_ns;
  };

  double until(TrackId track, Ns time) const {
    const std::vector<Stretch>& own = by_track_[track];
    const auto next = std::ranges::upper_bound(own, time, {}, &Stretch::end_ns);
    const auto before = static_cast<double>(next == own.begin() ? 0 : next[-1].saved_so_far_ns);
    if (next == own.end() || time <= next->start_ns) return before;
    return before + (static_cast<double>(next->saved_so_far_ns) - before) *
                        static_cast<double>(time - next->start_ns) /
                        static_cast<double>(next->end_ns - next->start_ns);
  }

  std::vector<std::vector<Stretch>> by_track_;
};

/// How the traced steps became the breakdown, for views that split the same instants more finely.
struct Correction {
  Savings savings{};
  PerRow<double> in_events_ns{};  ///< the part of each row that samples did not choose
};

}  // namespace stepbench::breakdown
