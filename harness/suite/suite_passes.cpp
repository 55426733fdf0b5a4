#include "stepbench/harness/suite/suite_passes.hpp"

#include <utility>

#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/compare/remote_arms.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/timing/load_meter.hpp"

namespace stepbench {

Result failed_case(const std::string& failure) {
  Result run;
  mark_incomplete(run, std::make_exception_ptr(Error(failure)));
  run.exception = nullptr;
  return run;
}

RunOptions brief_run(RunOptions options) {
  options.warmup = 1;
  options.iters.reset();
  options.trace_steps.reset();
  options.max_time = std::chrono::milliseconds{100};
  options.trace = options.sample = options.cold_start = false;
  options.collect = {};
  options.processes = 1;
  options.spread.reset();
  return options;
}

bool take_round(SuiteSchedule& schedule, CaseRecord& record, const WorkerProcesses& workers) {
  RemoteArms arms{workers};
  record.met = true;
  Round round = run_round(arms, schedule.task_for(record), nullptr);
  if (round.complete) {
    schedule.add(record, std::move(round));
    return true;
  }
  if (interrupted()) return false;
  // A failure in the traced pass comes back within that side's result.
  const bool old_failed =
      workers[0]->failed() || (!workers[1]->failed() && !round.arms[0].complete);
  record.alone[old_failed ? 0 : 1] = failed_case(round.error);
  return false;
}

Result measure_in_passes(const CompareOptions& options, Measurement whole, SuiteParts parts,
                         const std::function<void(SuiteSchedule&)>& pass) {
  refuse_in_job("a suite or --vary git");
  whole.settings.merge(settings_of(options));
  whole.limit = options.fail_if_slower;
  SuiteSchedule schedule{options};
  const InterruptGuard guard;
  const LoadMeter load;
  while (!interrupted() && schedule.next_pass()) {
    try {
      pass(schedule);
    } catch (const Error&) {
      if (!interrupted()) throw;
    }
    if (options.run.on_progress && !interrupted())
      options.run.on_progress({"passes", schedule.passes()});
  }
  if (interrupted()) mark_incomplete(whole, nullptr);
  parts.cases = schedule.take_records();
  for (CaseRecord& record : parts.cases) record.rounds.other_load = load.other_load();
  whole.parts = std::move(parts);
  return finish(std::move(whole));
}

}  // namespace stepbench
