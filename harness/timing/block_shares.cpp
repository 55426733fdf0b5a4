#include "stepbench/harness/timing/block_shares.hpp"

#include <algorithm>

#include "stepbench/stats/summary.hpp"

namespace stepbench {

// Where the host limits the loop, the upkeep has made the block longer. Where the device does, the
// upkeep was hidden.
double BlockShares::without_ends(const TimedBlock& block) const {
  const auto host = static_cast<double>(block.host_ns);
  const auto upkeep = static_cast<double>(block.upkeep_ns);
  const double ends = ends_ns_.empty() ? 0 : stats::median(ends_ns_);
  const double backlog = std::max(static_cast<double>(block.wall_ns) - ends - host - upkeep, 0.0);
  return host + backlog + std::min(backlog, upkeep);
}

double BlockShares::total_ns(const TimedBlock& single, const TimedBlock& block) {
  constexpr std::size_t most_estimates = 9;
  if (single.steps == 1 && block.steps > 1) {
    const double period =
        static_cast<double>(block.wall_ns - single.wall_ns) / static_cast<double>(block.steps - 1);
    const auto last_wait = static_cast<double>(block.wall_ns - block.host_ns - block.upkeep_ns);
    if (ends_ns_.size() == most_estimates) ends_ns_.erase(ends_ns_.begin());
    ends_ns_.push_back(
        std::clamp(static_cast<double>(single.wall_ns) - period, 0.0, std::max(last_wait, 0.0)));
  }
  return without_ends(single) + without_ends(block);
}

}  // namespace stepbench
