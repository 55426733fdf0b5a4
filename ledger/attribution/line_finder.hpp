#pragma once

#include <map>
#include <unordered_map>

#include "stepbench/ledger/attribution/shares.hpp"

namespace stepbench::attribution {

/// Says which of the user's lines a share belongs to. The trace gives each spot's time exactly, so
/// the samples only have to say which line was running there: stratified sampling.
class LineFinder {
 public:
  using Weights = std::map<LineId, double>;  ///< they sum to 1

  explicit LineFinder(Places& places);

  /// Valid until the next call.
  const Weights& lines_of(const ShareKey& share) const;

 private:
  const Places& places_;
  std::unordered_map<std::uint32_t, Weights> by_spot_;
  std::map<std::pair<LayerId, StepPhase>, Weights> by_layer_;
  std::map<StepPhase, Weights> rare_by_phase_;
  std::map<StepPhase, Weights> by_phase_;
  mutable Weights single_;
};

}  // namespace stepbench::attribution
