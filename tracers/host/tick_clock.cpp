#include "stepbench/tracers/host/tick_clock.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stepbench/support/input_file.hpp"
#include "stepbench/tracers/vendor/vendor_tools.hpp"

namespace stepbench::host {

TickSource best_tick_source() {
  static const TickSource best = [] {
    if (vendor::attached()) return TickSource::annotated;
    const std::string source =
        read_system_file("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    // With kvm-clock, the cycle counter is usable too if the kernel lists it, since it lists only a
    // stable one.
    const bool counter_listed =
        (" " +
         read_system_file("/sys/devices/system/clocksource/clocksource0/available_clocksource") +
         " ")
            .find(" tsc ") != std::string::npos;
    const bool trusted = source == "tsc" || source == "arch_sys_counter" ||
                         (source == "kvm-clock" && counter_listed);
    return trusted ? TickSource::cycle_counter : TickSource::monotonic_clock;
  }();
  return best;
}

void TickClock::anchor() {
  Anchor best{};
  Ns tightest = std::numeric_limits<Ns>::max();
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Ns before = now_ns();
    const std::int64_t now = ticks(source_);
    const Ns width = now_ns() - before;
    if (width >= tightest) continue;
    tightest = width;
    best = {now, before + width / 2};
  }
  if (anchors_.empty() || best.ticks > anchors_.back().ticks) anchors_.push_back(best);
}

Ns TickClock::to_ns(std::int64_t ticks) const {
  if (source_ != TickSource::cycle_counter) return ticks;
  if (anchors_.size() < 2) return anchors_.front().ns;
  const auto after =
      std::ranges::upper_bound(anchors_.begin() + 1, anchors_.end() - 1, ticks, {}, &Anchor::ticks);
  const Anchor& before = after[-1];
  const double ns_per_tick =
      static_cast<double>(after->ns - before.ns) / static_cast<double>(after->ticks - before.ticks);
  return before.ns + std::llround(static_cast<double>(ticks - before.ticks) * ns_per_tick);
}

}  // namespace stepbench::host
