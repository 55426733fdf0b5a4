#pragma once

#include <cstdint>
#include <optional>

#include "stepbench/tracers/formats/chrome_event.hpp"
#include "stepbench/tracers/formats/link_collector.hpp"

// Kineto's events that are no work, but say something about it.
namespace stepbench::formats {

/// What a `cuda_sync` event says was waited for, if it says enough.
std::optional<DeviceWait> device_wait(const ChromeEvent& event);

/// Turns `[memory]` events into a trace's counters.
class AllocationCounters {
 public:
  explicit AllocationCounters(Trace& trace) : trace_{trace} {}

  void add(const ChromeEvent& event);
  /// Adds `base_ns` to their times, and sorts them.
  void finish(Ns base_ns);

 private:
  Trace& trace_;
  std::optional<std::int64_t> followed_device_;
  double host_bytes_ = 0;
  double device_bytes_ = 0;
};

}  // namespace stepbench::formats
