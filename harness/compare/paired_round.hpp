#pragma once

#include <optional>

#include "stepbench/harness/compare/arms.hpp"

namespace stepbench {

struct RoundOptions {
  Ns duration_ns = 0;                    ///< of warming up and measuring together
  std::optional<std::int64_t> warmup{};  ///< calls of each arm; else a tenth of the time
  /// For the first round of a comparison: looks for a warm-up that lasts into the blocks and bears
  /// on the ratio, moves those blocks to the arms' warm-up, and has the workloads explain
  /// themselves.
  bool pilot = false;
  bool cold_cache = false;  ///< the arms evict caches, so their calls must not be batched
  std::uint64_t seed = 0;
  Ns (*clock)() = now_ns;
};

/// Gives the arms turns of a few steps each, in a fresh random order every time, so that whatever
/// the machine does hits them alike. Returns a result with an arm for each. Their samples pair up
/// by position, in blocks of the setting "block"; "statistic" says what suits the workloads, and
/// "needs_warmup" how many calls a pilot found to be necessary.
Result run_round(Arms& arms, const RoundOptions& options);

/// The logarithm of each block's median in `arm` over that in the first arm.
std::vector<double> block_log_ratios(const Result& round, std::size_t arm);

}  // namespace stepbench
