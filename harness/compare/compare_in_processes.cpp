#include "stepbench/harness/compare/compare_in_processes.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include "stepbench/harness/compare/compare_here.hpp"
#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/compare/remote_arms.hpp"
#include "stepbench/harness/compare/round_schedule.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/git/git.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/recovery/recover.hpp"
#include "stepbench/harness/timing/load_meter.hpp"
#include "stepbench/result/json/messages.hpp"

namespace stepbench {
namespace {

bool is_one_workload(const std::vector<WorkloadRequest>& arms) {
  return std::ranges::count(arms, arms[0].workload, &WorkloadRequest::workload) == std::ssize(arms);
}

// Sharing a process pairs the arms best. But Python's modules, and its frameworks' settings, belong
// to the whole process.
Round fresh_round(const std::vector<WorkloadRequest>& arms, const RunOptions& run,
                  const RoundTask& task) {
  if (!is_one_workload(arms) || !arms[0].program.empty() || is_python_workload(arms[0].workload)) {
    const WorkerProcesses workers = start_arms(arms, run, static_cast<std::uint64_t>(task.seed));
    RemoteArms remote{workers};
    return run_round(remote, task, run.journal);
  }
  WorkerProcess worker{"", worker_words({"round", arms, task.seed, run}),
                       descriptor_of(run.journal)};
  worker.send({"task", message_json(task)});
  return read_message<Round>(worker.receive());
}

Rounds fresh_rounds(const CompareOptions& options, const std::vector<WorkloadRequest>& arms,
                    std::vector<std::string> names) {
  const RunOptions run = options_for_arms(options);
  Rounds all{.names = std::move(names), .statistic = options.statistic, .fresh_processes = true};
  RoundSchedule schedule{options};
  const InterruptGuard guard;
  const LoadMeter load;
  while (const std::optional<RoundTask> task = schedule.next(all)) {
    try {
      all.rounds.push_back(fresh_round(arms, run, *task));
    } catch (...) {
      Round unfinished = unfinished_round(run.journal);
      if (all.rounds.empty() && unfinished.arms.empty() && !interrupted()) throw;
      mark_incomplete(all.rounds.emplace_back(std::move(unfinished)),
                      interrupted() ? nullptr : std::current_exception());
    }
    if (interrupted()) mark_incomplete(all.rounds.back(), nullptr);
    if (!all.rounds.back().complete) break;
    if (run.journal != nullptr)
      run.journal->add_text(Entry::round, message_json(all.rounds.back()));
    if (run.on_progress) run.on_progress({"processes", std::ssize(all.rounds)});
  }
  all.other_load = load.other_load();
  return all;
}

Rounds round_of_this_rank(CompareOptions options, const std::vector<WorkloadRequest>& arms,
                          std::vector<std::string> names) {
  if (!arms[0].program.empty()) refuse_in_job("--vary program");
  std::vector<std::unique_ptr<Workload>> owned;
  std::vector<Workload*> workloads;
  std::vector<Settings> parameters;
  for (const WorkloadRequest& arm : arms) {
    const ChosenWorkload chosen = choose_workload(arm);
    options.optimized = chosen.spec.optimized;
    workloads.push_back(owned.emplace_back(chosen.make()).get());
    parameters.push_back(chosen.recorded());
  }
  Rounds all = round_here(options, workloads, std::move(parameters));
  all.names = std::move(names);
  return all;
}

}  // namespace

Result compare_in_processes(CompareOptions options, const std::vector<WorkloadRequest>& arms,
                            const Settings& more_settings) {
  if (arms.size() < 2 || arms.size() > 26) throw InputError("a comparison takes 2 to 26 arms");
  Measurement whole =
      new_measurement("compare", is_one_workload(arms) ? arms[0].workload : "workloads");
  whole.settings = settings_of(options);
  whole.settings.insert(more_settings.begin(), more_settings.end());
  whole.limit = options.fail_if_slower;
  whole.git = git::state_for(arms.back().workload);
  mark_rank(whole.settings);
  std::vector<std::string> names;
  names.reserve(arms.size());
  for (const WorkloadRequest& arm : arms) names.push_back(arm.label);
  const DefaultJournal journal{options.run.journal, "compare"};
  begin_comparison(whole, names, options.run.journal);
  whole.parts = current_job() ? round_of_this_rank(options, arms, std::move(names))
                              : fresh_rounds(options, arms, std::move(names));
  return finish(std::move(whole));
}

}  // namespace stepbench
