#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "stepbench/tracers/cupti/stream_objects.hpp"

namespace stepbench::cuda {

/// A row of timed events, each after the work that was queued before it. The user's streams never
/// wait for one another because of them. Throws Error for a fault on the device.
class Marks {
 public:
  /// `contexts` must outlive it, and have a device in use.
  explicit Marks(const Contexts& contexts) : contexts_{contexts}, order_{contexts.api()} {}

  /// Whether `add` works with no streams given.
  static bool can_follow_all_streams(const Contexts& contexts);

  /// Adds a mark after the work on `streams`, or on all streams if there are none, and after the
  /// mark before it.
  void add(const StreamIds& streams);

  std::size_t pending() const { return pending_.size(); }

  /// Whether the device has reached every mark.
  bool all_reached() const;

  /// The time from the mark before it to the oldest pending mark; 0 for the very first. Empty if
  /// the device has not reached it, unless this is to `wait`.
  std::optional<double> take(bool wait);

 private:
  bool reached(const Owned& event) const;
  StreamId stream_after(const StreamIds& streams);

  const Contexts& contexts_;
  StreamOrder order_;
  StreamId last_stream_{};  // all timed events belong to its context
  Owned own_stream_{};
  Owned taken_{};
  std::deque<Owned> pending_;
  std::vector<Owned> spare_;
};

}  // namespace stepbench::cuda
