#include "stepbench/harness/suite/workload_suite.hpp"

#include <algorithm>
#include <utility>

#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/compare/remote_arms.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/git/git.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/run/run_in_processes.hpp"
#include "stepbench/harness/suite/suite_passes.hpp"
#include "stepbench/result/json/result_json.hpp"

namespace stepbench {
namespace {

// A side may be a program of another release, so only its message can tell.
bool says_it_lacks_the_case(const std::string& message) {
  return std::ranges::any_of(
      std::array{"unknown workload '", "unknown parameter '", "there is no file ",
                 "there is no module ", " has no '"},
      [&](const char* words) { return message.find(words) != std::string::npos; });
}

Result run_in_worker(const WorkloadRequest& request, const RunOptions& options) {
  const auto words = worker_words({.task = "run", .workloads = {request}, .run = options});
  return result_from_json(WorkerProcess{request.program, words, -1, request.place}.receive());
}

// Where the two sides could not start together, this finds out what is wrong with each.
void try_sides_alone(const WorkloadCase& each, const RunOptions& options, CaseRecord& record) {
  std::string lack;
  for (std::size_t side = 0; side < 2 && !interrupted(); ++side) {
    try {
      record.alone[side] = run_in_worker(each.arms[side], brief_run(options));
    } catch (const InputError& error) {
      if (!says_it_lacks_the_case(error.what())) record.alone[side] = failed_case(error.what());
      lack = error.what();
    } catch (const Error& error) {
      record.alone[side] = failed_case(error.what());
    }
  }
  if (interrupted()) {
    record.alone = {};
  } else if (!record.alone[0] && !record.alone[1]) {
    throw InputError("neither side has " + each.about.name + ": " + lack);
  }
}

void give_round(const WorkloadCase& each, const RunOptions& options, SuiteSchedule& schedule) {
  CaseRecord& record = schedule.record_of(each.about);
  if (!schedule.wants(record)) return;
  WorkerProcesses workers;
  try {
    workers = start_arms(each.arms, options, static_cast<std::uint64_t>(schedule.passes()));
    take_round(schedule, record, workers);
  } catch (const Error& error) {
    if (interrupted()) return;
    const std::size_t side = !workers.empty() && workers[0]->failed() ? 0 : 1;
    workers.clear();
    if (record.rounds.rounds.empty()) try_sides_alone(each, options, record);
    if (record.on_both_sides() && !record.failed()) record.alone[side] = failed_case(error.what());
  }
}

}  // namespace

Result suite_of(const std::string& name, std::vector<CaseRecord> cases, Outcome outcome) {
  Measurement whole = new_measurement("suite", name);
  static_cast<Outcome&>(whole) = std::move(outcome);
  if (!cases.empty()) whole.git = cases.front().alone[0].value().git;
  whole.parts = SuiteParts{.cases = std::move(cases)};
  return finish(std::move(whole));
}

Result run_suite(const std::string& name, RunOptions options,
                 std::optional<std::chrono::nanoseconds> budget,
                 const std::vector<WorkloadCase>& cases) {
  refuse_in_job("a suite");
  validate(options);
  const InterruptGuard guard;
  const auto progress = std::exchange(options.on_progress, {});
  const Ns start_ns = now_ns();
  std::vector<CaseRecord> records;
  for (const WorkloadCase& each : cases) {
    if (interrupted()) break;
    if (budget) {
      // The warm-up, the measured steps and the traced pass each get a third of the share.
      const auto share = (*budget - std::chrono::nanoseconds{now_ns() - start_ns}) /
                         (std::ssize(cases) - std::ssize(records)) / options.processes;
      options.max_time = options.max_warmup =
          std::max<std::chrono::nanoseconds>(share / 3, std::chrono::milliseconds{10});
    }
    CaseRecord& record = records.emplace_back(CaseRecord{each.about});
    try {
      const WorkloadRequest& request = each.arms.front();
      record.alone[0] = run_in_processes(
          options, [&](const RunOptions& own) { return run_in_worker(request, own); }, request);
    } catch (const Error& error) {
      record.alone[0] = failed_case(error.what());
    }
    if (progress) progress({"cases", std::ssize(records), std::ssize(cases)});
  }
  Outcome outcome;
  if (interrupted()) mark_incomplete(outcome, nullptr);
  return suite_of(name, std::move(records), outcome);
}

Result compare_suite(const CompareOptions& options, Measurement whole, SuiteParts parts,
                     const std::vector<WorkloadCase>& cases) {
  RunOptions run = options_for_arms(options);
  run.max_time = std::min<std::chrono::nanoseconds>(run.max_time, std::chrono::seconds{1});
  whole.git = git::state_for();
  return measure_in_passes(options, std::move(whole), std::move(parts),
                           [&](SuiteSchedule& schedule) {
                             schedule.expect(cases.size());
                             for (const WorkloadCase& each : cases) {
                               if (!interrupted()) give_round(each, run, schedule);
                             }
                           });
}

}  // namespace stepbench
