#pragma once

#include <optional>

#include "stepbench/harness/compare/arms.hpp"

namespace stepbench {

struct RoundOptions {
  Ns duration_ns = 0;                    ///< of warming up and measuring together
  std::optional<std::int64_t> warmup{};  ///< calls of each arm; empty: a tenth of the time
  /// Set for the first round of a comparison. If an arm was still warming up in the first blocks,
  /// and that changes the ratio, those blocks count as warm-up. The arms also get their traced
  /// passes.
  bool pilot = false;
  bool cold_cache = false;  ///< the arms evict caches, so their calls must not be batched
  std::uint64_t seed = 0;
  Ns (*clock)() = now_ns;
};

/// Gives the arms turns of a few steps each, in a fresh random order every time, so that whatever
/// else the machine does slows them alike.
Round run_round(Arms& arms, const RoundOptions& options);

}  // namespace stepbench
