#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <vector>

#include "stepbench/trace/trace.hpp"

namespace stepbench {

/// Answers the questions that every analysis asks of a trace: how events nest, which call launched
/// a kernel, and which events belong to a step. Build one and pass it on.
///
/// The trace must outlive the index, and its events and tracks must not change meanwhile. The
/// index takes 4 bytes an event, and 13 more for each call to a device.
class TraceIndex {
 public:
  static constexpr EventIndex no_event = std::numeric_limits<EventIndex>::max();

  /// A host call to a device's API, such as cudaLaunchKernel or cudaStreamSynchronize.
  struct Call {
    std::uint32_t correlation = 0;
    EventIndex event = 0;
    /// The op that made the call. Without one: a group around it, else a Python frame.
    EventIndex op = no_event;
  };

  explicit TraceIndex(const Trace& trace);
  explicit TraceIndex(const Trace&&) = delete;

  const Trace& trace() const { return trace_; }

  /// A track's events in order of start, the longer first, then as in the trace. Of the events
  /// that cover an instant, the last in this order is the innermost.
  std::span<const EventIndex> events_on(TrackId track) const { return by_track_[track]; }

  /// Every host span that has a correlation id, in order of that id.
  std::span<const Call> calls() const;

  /// The element of `calls()` with this correlation id; null if there is none. Where nested calls
  /// share an id, it is the outermost.
  const Call* call_with(std::uint32_t correlation) const;

  /// The call that launched a kernel, copy or memset. Null for any other event, or if the trace
  /// lacks the call.
  const Call* launch_of(const Event& work) const {
    return work.kind == EventKind::span ? nullptr : call_with(work.correlation);
  }

  /// Calls `visit(link)` for each of the trace's links, and then for each launch.
  template <class Visit>
  void for_each_link(Visit visit) const;

  /// Calls `visit(step, events)` with the track's events that start in each of `steps`, in order.
  /// Steps without any are skipped. Where steps overlap, `step_at` decides.
  template <class Visit>
  void for_each_step(TrackId track, std::span<const Step> steps, Visit visit) const;

 private:
  void find_calls() const;

  const Trace& trace_;
  std::vector<std::vector<EventIndex>> by_track_;
  // Found on first use, which keeps them out of the ledger's peak of memory.
  mutable std::once_flag calls_found_;
  mutable std::atomic<bool> has_calls_ = false;  // cheaper to ask than the flag above
  mutable std::vector<Call> calls_;
  // For each range of ids of this many bits, the position of its first call.
  mutable unsigned bucket_bits_ = 0;
  mutable std::vector<std::uint32_t> first_in_bucket_;
};

/// The last of `steps` to start at or before `time`, if it is still running then; otherwise null.
/// `steps` must be in order of start.
const Step* step_at(std::span<const Step> steps, Ns time);

template <class Visit>
void TraceIndex::for_each_link(Visit visit) const {
  for (const Link& link : trace_.links) visit(link);
  for (const Event& work : trace_.events) {
    const Call* call = launch_of(work);
    if (call == nullptr) continue;
    const Event& from = trace_.events[call->event];
    visit(Link{LinkKind::launch, from.name, from.track, work.track, from.start_ns, work.start_ns});
  }
}

template <class Visit>
void TraceIndex::for_each_step(TrackId track, std::span<const Step> steps, Visit visit) const {
  const auto start_of = [&](EventIndex event) { return trace_.events[event].start_ns; };
  std::span<const EventIndex> left = events_on(track);
  const auto count_before = [&](Ns time) {
    return std::ranges::lower_bound(left, time, {}, start_of) - left.begin();
  };
  while (!left.empty()) {
    const auto next = std::ranges::upper_bound(steps, start_of(left[0]), {}, &Step::start_ns);
    const Ns next_start = next == steps.end() ? std::numeric_limits<Ns>::max() : next->start_ns;
    if (next != steps.begin()) {
      const Step& step = *std::prev(next);
      const auto count = count_before(std::min(step.end_ns, next_start));
      if (count > 0) visit(step, left.first(count));
    }
    if (next == steps.end()) return;
    left = left.subspan(count_before(next_start));
  }
}

}  // namespace stepbench
