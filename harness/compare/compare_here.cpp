#include "stepbench/harness/compare/compare_here.hpp"

#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/compare/job_arms.hpp"
#include "stepbench/harness/compare/local_arms.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/timing/load_meter.hpp"

namespace stepbench {
namespace {

RoundTask only_round_of(const CompareOptions& options) {
  constexpr std::int64_t parts = 10;
  RoundTask task = first_round_of(options);
  task.duration_ns = options.budget.value_or(usual_budget).count();
  task.survey_ns = task.duration_ns / 2;
  task.wanted_turns = options.budget ? 3 : parts;
  task.wanted_samples *= options.budget ? 2 : parts;
  task.spare_ns = options.budget ? task.duration_ns / 2 : 30'000'000'000;
  task.one_process = true;
  return task;
}

// For ranks that cannot tell each other what their clocks say.
void fix_schedule(RoundTask& task, std::size_t arms) {
  const ArmPlan each{.lead_in = 1, .warmup = task.warmup.value_or(20)};
  task.plan = {.block = 4, .arms = std::vector(arms, each)};
  task.duration_ns = 0;
  task.wanted_turns = 50;
  task.spare_ns = std::numeric_limits<Ns>::max();
}

Round round_in_job(LocalArms& local, Workload& messenger, RoundTask task, Journal* journal) {
  task.single_calls = true;  // the size of a batch depends on each machine's clock
  std::array<double, 1> greeting{};
  if (messenger.largest_across_ranks(greeting)) {
    JobArms arms{local, messenger};
    return run_round(arms, task, journal);
  }
  fix_schedule(task, local.size());
  Round round = run_round(local, task, journal);
  round.arms.front().notes.emplace_back(
      "The ranks have no torch.distributed group to agree through, so they took a fixed number of "
      "turns, whatever the budget. Each rank's verdict is from its own times.");
  return round;
}

}  // namespace

void begin_comparison(const Measurement& whole, const std::vector<std::string>& names,
                      Journal* journal) {
  if (journal == nullptr) return;
  Result outline{whole};
  for (const std::string& name : names) outline.arms.emplace_back().name = name;
  journal->add_result(Entry::whole, std::move(outline));
}

Rounds round_here(const CompareOptions& options, const std::vector<Workload*>& workloads,
                  std::vector<Settings> parameters) {
  const RunOptions run = options_for_arms(options);
  RoundTask task = only_round_of(options);
  const bool in_job = current_job().has_value();
  if (in_job) task.seed = 1;  // every rank must set the arms up, and run them, in the same order
  LocalArms local{workloads, run, static_cast<std::uint64_t>(task.seed), std::move(parameters)};
  const InterruptGuard guard;
  const LoadMeter load;
  Rounds all{.statistic = options.statistic};
  all.rounds.push_back(in_job ? round_in_job(local, *workloads.front(), task, run.journal)
                              : run_round(local, task, run.journal));
  all.other_load = load.other_load();
  return all;
}

}  // namespace stepbench
