#pragma once

#include <span>
#include <vector>

#include <cstddef>
#include "stepbench/result/round.hpp"

namespace stepbench {

/// Consecutive turns of one round.
class RoundPart {
 public:
  RoundPart(const Round& round, std::size_t first_turn, std::size_t turns)
      : round_{&round}, first_{first_turn}, turns_{turns} {}

  stats::Series samples(std::size_t arm) const;

  /// The median, over the turns, of the logarithm of this quantile in `arm`'s turn over that in the
  /// first arm's. A turn counts for less the more its samples scatter.
  double typical_log_ratio(std::size_t arm, double probability = 0.5) const;
  /// The standard error that this scatter suggests for that.
  double typical_error(std::size_t arm) const;

  /// The mean of a typical turn of whole periods, over that turn's median. Each place in the period
  /// counts with its median over the turns, so a disturbed call does not move it.
  double periodic_factor(std::size_t arm) const;

  /// With `lead_in_stalls`, it includes those of the lead-ins that are too slow for cold caches to
  /// explain.
  double mean_ns(std::size_t arm, bool lead_in_stalls) const;

  /// For each turn, how far its slowest sample lies above the usual one. A whole turn that is slow
  /// is the machine's doing, and does not count.
  std::vector<double> stalls_ns(std::size_t arm) const;

 private:
  std::vector<double> weights_of_turns(std::size_t arm) const;
  stats::Series turn(std::size_t arm, std::size_t index) const;
  std::span<const std::vector<double>> lead_ins(std::size_t arm) const;

  const Round* round_;
  std::size_t first_;
  std::size_t turns_;
};

/// Each round in fresh processes as a whole, or the one round of this process in up to ten parts.
/// Those have `wanted_turns` turns each where that leaves five parts or more.
std::vector<RoundPart> parts_of(const Rounds& all, std::size_t wanted_turns);

}  // namespace stepbench
