#include "stepbench/tracers/sampler/sample_cost.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "stepbench/tracers/sampler/counter_samples.hpp"

namespace stepbench::sampler {

// Each interrupt shows as a gap between two readings of the clock in a tight loop.
Ns sample_cost_ns(bool kernel_samples) {
  constexpr Ns period_ns = 500'000;
  constexpr Ns samples = 20;
  constexpr Ns shortest_gap_ns = 1000;
  std::vector<Ns> gaps;
  gaps.reserve(1000);
  const CounterSamples counter{period_ns, kernel_samples};
  Ns last = now_ns();
  for (Ns ran_ns = 0; ran_ns < samples * period_ns;) {
    const Ns now = now_ns();
    const Ns gap = now - std::exchange(last, now);
    ran_ns += std::min(gap, period_ns);
    if (gap >= shortest_gap_ns) gaps.push_back(gap);
  }
  std::ranges::sort(gaps, std::greater{});
  return std::ssize(gaps) > samples / 2 ? std::min(gaps[samples / 2], period_ns) : 0;
}

}  // namespace stepbench::sampler
