#include "stepbench/harness/compare/compare_in_processes.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <optional>
#include <random>
#include <utility>

#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/compare/remote_arms.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/timing/load_meter.hpp"
#include "stepbench/result/json/messages.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

// Divides the budget between processes. The ratio varies more between processes than within one, so
// it prefers many short ones, as long as starting them takes under half of the time.
class RoundSchedule {
 public:
  RoundSchedule(Ns budget_ns, bool stretches) : budget_ns_{budget_ns}, stretches_{stretches} {}

  /// How long the next process is to run its steps, or nothing if there is to be none.
  std::optional<Ns> next() {
    const Ns now = now_ns();
    if (done_ > 0) overhead_ns_ = std::max<Ns>(now - last_start_ns_ - last_slice_ns_, 1);
    last_start_ns_ = now;
    const Ns left = start_ns_ + budget_ns_ - now;
    if (done_ == 0) return take(std::min<Ns>(budget_ns_ / 5, 1'000'000'000));
    const bool fits = left >= overhead_ns_ + shortest_slice_ns;
    const bool owed = done_ < 3 || (stretches_ && done_ < 10 && now - start_ns_ < 60'000'000'000);
    if (!fits)
      return owed ? take(stretches_ ? 4 * shortest_slice_ns : shortest_slice_ns) : std::nullopt;
    const Ns more =
        std::max<Ns>({std::min<Ns>(left / (2 * overhead_ns_), 40 - done_), 10 - done_, 1});
    return take(std::max(left / more - overhead_ns_, shortest_slice_ns));
  }

  /// Takes time that was spent on traced passes out of the account.
  void leave_out(Ns time_ns) {
    start_ns_ += time_ns;
    last_start_ns_ += time_ns;
  }

 private:
  static constexpr Ns shortest_slice_ns = 15'000'000;

  std::optional<Ns> take(Ns slice_ns) {
    ++done_;
    return last_slice_ns_ = slice_ns;
  }

  Ns budget_ns_;
  bool stretches_;  // with no budget given, ten processes matter more than two seconds
  Ns start_ns_ = now_ns();
  Ns last_start_ns_ = 0;
  Ns last_slice_ns_ = 0;
  Ns overhead_ns_ = 0;
  std::int64_t done_ = 0;
};

Round one_round(const std::vector<WorkloadRequest>& arms, RunOptions run,
                const RoundOptions& options) {
  if (!arms.front().program.empty()) {
    RemoteArms remote{arms, run, options.seed};
    return run_round(remote, options);
  }
  run.warmup = options.warmup;
  const WorkerTask task{
      options.pilot ? "pilot" : "round", arms, static_cast<std::int64_t>(options.seed),
      std::chrono::nanoseconds{std::max<Ns>(options.duration_ns, 1)}, std::move(run)};
  return round_from_json(WorkerProcess{"", worker_words(task)}.receive());
}

}  // namespace

Result compare_in_processes(const CompareOptions& options, const std::vector<WorkloadRequest>& arms,
                            bool stretch_budget, const Settings& more_settings) {
  const RunOptions run = options_for_arms(options);
  const bool one_workload =
      std::ranges::count(arms, arms[0].workload, &WorkloadRequest::workload) == std::ssize(arms);
  Measurement whole = new_measurement("compare", one_workload ? arms[0].workload : "workloads");
  whole.settings = settings_of(options);
  whole.settings.insert(more_settings.begin(), more_settings.end());

  Rounds all{.statistic = options.statistic, .fresh_processes = true};
  for (const WorkloadRequest& arm : arms) all.names.push_back(arm.label);
  RoundOptions next{.warmup = options.warmup, .pilot = true, .cold_cache = run.cold_cache};
  RoundSchedule schedule{options.budget.count(), stretch_budget};
  const LoadMeter load;
  std::random_device seeds;
  while (const std::optional<Ns> slice = schedule.next()) {
    next.duration_ns = *slice;
    next.seed = seeds();
    try {
      all.rounds.push_back(one_round(arms, run, next));
    } catch (...) {
      if (all.rounds.empty() && !interrupted()) throw;
      mark_incomplete(all.rounds.emplace_back(),
                      interrupted() ? nullptr : std::current_exception());
    }
    Round& round = all.rounds.back();
    if (interrupted()) mark_incomplete(round, nullptr);
    if (!round.complete) break;
    schedule.leave_out(round.explaining_ns);
    if (round.needs_warmup) next.warmup = round.needs_warmup;
    next.pilot = false;
    if (run.on_progress) run.on_progress({"processes", std::ssize(all.rounds)});
  }
  all.other_load = load.other_load();
  whole.parts = std::move(all);
  return finish(std::move(whole));
}

}  // namespace stepbench
