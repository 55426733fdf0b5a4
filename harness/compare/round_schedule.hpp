#pragma once

#include <optional>

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/result/round.hpp"

namespace stepbench {

/// Turns the task of the last round in `all` into that of the next, except for its duration.
void follow_first_round(const Rounds& all, RoundTask& task);

/// Divides a comparison's time between rounds in fresh processes. The ratio varies more between
/// processes than within one, so it prefers many short rounds, as long as starting them takes under
/// half of the time.
class RoundSchedule {
 public:
  explicit RoundSchedule(const CompareOptions& options);

  /// The task of the round after those in `all`, or nothing if there is to be none.
  std::optional<RoundTask> next(const Rounds& all);

 private:
  RoundTask first_round();
  std::optional<Ns> next_slice(const Rounds& all, Ns now) const;
  std::optional<Ns> slice_beyond_budget(const Rounds& all, Ns now) const;

  RoundTask task_;
  Ns budget_ns_;
  bool stretches_;  // with no budget given, a good interval matters more than two seconds
  Ns start_ns_ = now_ns();
  Ns last_start_ns_ = start_ns_;
  Ns overhead_ns_ = 0;  // what a round takes beyond its duration
};

}  // namespace stepbench
