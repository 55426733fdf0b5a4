#include "stepbench/harness/compare/least_warmup.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace stepbench {
namespace {

// The fastest call in each block of 1, 2, 4 and so on, as a logarithm, less that of the last block.
std::vector<double> excess_of_blocks(stats::Series times) {
  std::vector<double> levels;
  for (std::size_t length = 1; 2 * length - 1 <= times.size(); length *= 2)
    levels.push_back(std::log(std::max(std::ranges::min(times.subspan(length - 1, length)), 1.0)));
  const double last = levels.back();
  for (double& level : levels) level -= last;
  return levels;
}

// Such as a call in which a compiler does its work.
std::size_t calls_through_last_stall(stats::Series times) {
  constexpr double cold_caches_ns = 100e3;
  const double stall_ns = 3 * stats::median(times) + cold_caches_ns;
  std::size_t calls = times.size();
  while (calls > 0 && times[calls - 1] <= stall_ns) --calls;
  return calls;
}

}  // namespace

std::int64_t least_warmup(std::span<const ArmRecord> first, std::span<const ArmRecord> second) {
  std::size_t timed_calls = 1;
  std::vector<double> of_first_arm;
  for (std::size_t arm = 0; arm < first.size(); ++arm) {
    std::vector<double> times = first[arm].warmup_ns;
    std::ranges::transform(times, second[arm].warmup_ns, times.begin(), std::ranges::min);
    const std::vector<double> excess = excess_of_blocks(times);
    if (arm == 0) of_first_arm = excess;
    const auto unsteady = [&](std::size_t block) {
      return excess[block] > std::log(2) || std::abs(excess[block] - of_first_arm[block]) > 0.02;
    };
    // The smallest blocks say little, and a warm-up may end within the first block that looks
    // steady.
    std::size_t block = std::min<std::size_t>(2, excess.size() - 1);
    while (unsteady(block)) ++block;
    const std::size_t through_block = block <= 2 ? 3 : (std::size_t{2} << block) - 1;
    timed_calls = std::max({timed_calls, through_block, calls_through_last_stall(times)});
  }
  return static_cast<std::int64_t>(timed_calls) + 1;
}

}  // namespace stepbench
