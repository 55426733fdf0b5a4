#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "stepbench/trace/activity.hpp"
#include "stepbench/trace/analyses.hpp"

namespace stepbench::collect {

/// How a counter is asked of perf_event_open.
struct CounterEvent {
  Counter counter = Counter::cycles;
  std::uint32_t type = 0;
  std::optional<std::uint64_t> config{};  ///< empty where we know no event for this CPU
  std::uint64_t period = 1;               ///< events between two ticks
  double unit = 1;                        ///< what one event is worth
};

/// The events behind `analyses`, on the CPU that `cpuinfo`, the text of /proc/cpuinfo, describes.
std::vector<CounterEvent> counter_events(const Analyses& analyses, std::string_view cpuinfo);

/// How many events one tick stands for. A counter that shares the hardware runs for only part of
/// its threads' time, and a tick may be lost, so ticks are scaled to the counter's own total.
double tick_weight(double count, double ticks, double counter_ns, double threads_ns);

}  // namespace stepbench::collect
