#include "stepbench/support/clock.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace stepbench {

Ns clock_cost_ns() {
  static const Ns cost = [] {
    std::array<Ns, 201> gaps{};
    for (Ns& gap : gaps) {
      // A coarse clock returns the same value many times. Its resolution is then the least it can
      // measure.
      const Ns first = now_ns();
      while ((gap = now_ns() - first) == 0) {
      }
    }
    std::ranges::sort(gaps);
    return gaps[gaps.size() / 2];
  }();
  return cost;
}

Ns clock_minus_unix_ns() {
  Ns offset = 0;
  Ns tightest = std::numeric_limits<Ns>::max();
  for (int attempt = 0; attempt < 50; ++attempt) {
    const Ns before = now_ns();
    const std::chrono::nanoseconds wall = std::chrono::system_clock::now().time_since_epoch();
    const Ns width = now_ns() - before;
    if (width >= tightest) continue;
    tightest = width;
    offset = before + width / 2 - wall.count();
  }
  return offset;
}

}  // namespace stepbench
