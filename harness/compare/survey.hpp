#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stepbench/harness/compare/turns.hpp"
#include "stepbench/stats/period.hpp"
#include "stepbench/stats/settling.hpp"

namespace stepbench {

/// The first round's look at the arms. It finds out how they must take turns, how long they take to
/// settle, and which of their costs are periodic.
class Survey {
 public:
  /// Both must outlive it. Every arm has made its first call.
  Survey(Turns& turns, const RoundTask& task) : turns_{turns}, task_{task} {}

  /// Warms the arms up and gives them turns, until the plan is complete or the time is up. It keeps
  /// the turns that fit that plan.
  void make_plan(Ns start, bool single_calls);

  /// After the round's last turn: drops any that were still warm-up, and records what is left open.
  void close();

 private:
  void warm_up(bool single_calls);
  void plan_turns(const std::vector<double>& step_ns, double idle_ns, bool single_calls);
  std::vector<stats::Settling> settling() const;
  std::int64_t unsettled_turns() const;
  std::vector<double> consecutive_samples(std::size_t arm, std::int64_t from_turn) const;
  std::optional<stats::OpenStall> open_stall(std::size_t arm,
                                             const std::vector<double>& series) const;
  bool has_few_own_stalls(std::int64_t from_turn) const;
  std::int64_t turns_missing() const;
  void cut_warmup();
  void cover_periods();
  void note_open_stalls();

  Turns& turns_;
  const RoundTask& task_;
  /// Each arm's samples just before the first turn that is kept, where they are of the same kind.
  std::vector<std::vector<double>> before_turns_;
  bool started_afresh_ = false;
};

}  // namespace stepbench
