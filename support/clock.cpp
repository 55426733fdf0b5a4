#include "stepbench/support/clock.hpp"

#include <algorithm>
#include <array>

namespace stepbench {

Ns clock_cost_ns() {
  static const Ns cost = [] {
    std::array<Ns, 201> gaps{};
    for (Ns& gap : gaps) {
      // A coarse clock returns one value many times; its tick is then the floor.
      const Ns first = now_ns();
      while ((gap = now_ns() - first) == 0) {
      }
    }
    std::ranges::sort(gaps);
    return gaps[gaps.size() / 2];
  }();
  return cost;
}

}  // namespace stepbench
