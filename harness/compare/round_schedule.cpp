#include "stepbench/harness/compare/round_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <utility>

#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/compare/least_warmup.hpp"
#include "stepbench/ledger/figures/paired_ratio.hpp"

namespace stepbench {
namespace {

constexpr Ns second_ns = 1'000'000'000;
constexpr Ns shortest_slice_ns = 10'000'000;

enum class Need : std::uint8_t { nothing, more_processes, more_calls };

// It goes by the intervals' widths. Stopping as soon as one excludes 1 would raise false alarms.
Need need_of(const Rounds& all) {
  Need need = all.rounds.size() < 5 ? Need::more_processes : Need::nothing;
  for (std::size_t arm = 1; arm < all.names.size(); ++arm) {
    const auto [comparison, unproven_stalls, possible_stalls] = paired_ratio(all, arm);
    const auto& interval = comparison.ratio_ci;
    const double reach = interval ? std::log(interval->high / interval->low) / 2 : 1e9;
    const double change = std::abs(std::log(comparison.ratio));
    const bool counts_stalls = comparison.statistic == "mean" && unproven_stalls == 0;
    if (possible_stalls != 0 && (counts_stalls ? change < 2 * reach && reach > 0.025
                                               : change < 2 * std::abs(possible_stalls)))
      return Need::more_calls;
    if (change > 15 * reach) continue;
    if (all.rounds.size() < 10 || (all.rounds.size() < 20 && reach > 0.025))
      need = Need::more_processes;
  }
  return need;
}

}  // namespace

void follow_first_round(const Rounds& all, RoundTask& task) {
  const Round& last = all.rounds.back();
  const bool after_first = all.rounds.size() == 1;
  if (after_first) task.plan = all.rounds.front().plan;
  Plan& plan = task.plan.value();
  // The first round warmed up for long enough, and the second shows how much of that is needed.
  if (task.time_warmup) {
    const std::int64_t calls = least_warmup(all.rounds[0].records, last.records);
    for (ArmPlan& arm : plan.arms) arm.warmup = calls;
  }
  task.time_warmup = after_first && !task.warmup &&
                     plan.arms[0].warmup == std::ssize(last.records[0].warmup_ns) + 1;
  task.explain = false;
  task.check_outputs = all.rounds.size() < 3;
  // With several turns, one disturbed call cannot move the estimate of a periodic cost.
  const auto periodic = [](const ArmPlan& arm) { return !arm.costs.empty(); };
  task.wanted_turns = std::ranges::any_of(plan.arms, periodic) ? 5 : 1;
  task.seed = std::random_device{}();
}

RoundSchedule::RoundSchedule(const CompareOptions& options)
    : task_{first_round_of(options)},
      budget_ns_{options.budget.value_or(usual_budget).count()},
      stretches_{!options.budget} {
  task_.spare_ns = stretches_ ? 2 * second_ns : budget_ns_ / 10;
}

RoundTask RoundSchedule::first_round() {
  task_.duration_ns = stretches_ ? second_ns : std::clamp<Ns>(budget_ns_ / 5, 1, 2 * second_ns);
  task_.survey_ns = task_.duration_ns / 10 * 9;
  return task_;
}

std::optional<RoundTask> RoundSchedule::next(const Rounds& all) {
  if (all.rounds.empty()) return first_round();
  const Ns now = now_ns();
  const Round& last = all.rounds.back();
  const Ns took_ns = now - std::exchange(last_start_ns_, now);
  const bool after_first = all.rounds.size() == 1;
  // The first round's survey may have gone on for long, so it says little about the others.
  overhead_ns_ = std::max<Ns>(took_ns - last.explaining_ns - task_.duration_ns, 1);
  if (after_first) overhead_ns_ = std::min(overhead_ns_, shortest_slice_ns);
  start_ns_ += after_first && stretches_ ? took_ns : last.explaining_ns;

  const std::optional<Ns> slice = next_slice(all, now);
  if (!slice) return std::nullopt;
  follow_first_round(all, task_);
  task_.duration_ns = *slice;
  return task_;
}

std::optional<Ns> RoundSchedule::next_slice(const Rounds& all, Ns now) const {
  const std::int64_t done = std::ssize(all.rounds);
  const Ns left = start_ns_ + budget_ns_ - now;
  if (left < overhead_ns_ + shortest_slice_ns) return slice_beyond_budget(all, now);
  const Ns more = std::max<Ns>({std::min<Ns>(left / (2 * overhead_ns_), 100 - done), 10 - done, 1});
  return std::max(left / more - overhead_ns_, shortest_slice_ns);
}

std::optional<Ns> RoundSchedule::slice_beyond_budget(const Rounds& all, Ns now) const {
  const bool owed = all.rounds.size() < 3;
  if (!stretches_) return owed ? std::optional{shortest_slice_ns} : std::nullopt;
  const Need need = need_of(all);
  if (!owed && (need == Need::nothing || now - start_ns_ > 45 * second_ns)) return std::nullopt;
  if (need == Need::more_calls) return 2 * second_ns;
  // A process that took seconds to start is worth more than a few turns.
  return std::clamp(overhead_ns_ / 3, 6 * shortest_slice_ns, second_ns);
}

}  // namespace stepbench
