#include "stepbench/harness/timing/periods.hpp"

#include "stepbench/tracers/cupti/marks.hpp"

namespace stepbench {

std::optional<Pace> choose_pace(const RunOptions& options, GpuWatch& gpu, double step_ns,
                                const std::string& needs_waits) {
  // An event costs the host a few microseconds, which would show in a shorter step.
  constexpr double shortest_for_events_ns = 500e3;
  const QueuedWork& work = gpu.streams().work();
  const std::optional<Pacing> asked = options.gpu.pacing;
  const bool queues =
      gpu.in_use() || work.on_other_device || (work.needs_wait && asked == Pacing::loop);
  if (!queues || !options.gpu.wait) return std::nullopt;
  if (asked == Pacing::step) return Pace{};
  if (starts_cold(options)) return Pace{.reason = "a cache is emptied before each step"};
  if (!needs_waits.empty()) return Pace{.reason = needs_waits};
  const bool events =
      gpu.in_use() && !work.on_other_device && !work.needs_wait &&
      step_ns >= shortest_for_events_ns &&
      (gpu.streams().known() || cuda::Marks::can_follow_all_streams(gpu.contexts()));
  return Pace{.pacing = "loop", .boundaries = events ? "events" : "blocks"};
}

}  // namespace stepbench
