#include "stepbench/harness/run/run_in_processes.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/job.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/harness/processes/worker_process.hpp"
#include "stepbench/harness/processes/worker_task.hpp"
#include "stepbench/harness/recovery/recover.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

using namespace std::chrono_literals;

RunOptions options_like(const Result& first, RunOptions options, std::int64_t processes) {
  options.iters = first.stats.n;
  options.calls_per_sample = first.calls_per_sample;
  // The cap is for the whole result.
  options.trace_cap_bytes = std::max<std::int64_t>(options.trace_cap_bytes / processes, 64 << 10);
  options.gpu.save_cupti.clear();
  return options;
}

}  // namespace

Result run_in_processes(RunOptions options,
                        const std::function<Result(const RunOptions&)>& run_here,
                        const WorkloadRequest& request) {
  validate(options);
  const std::int64_t count = options.processes;
  if (count == 1) return run_here(options);
  refuse_in_job("--processes");
  // Processes that run back to back run under the same background load, and their interval would be
  // too narrow.
  const auto spread =
      options.spread.value_or(std::min<std::chrono::nanoseconds>(2s * (count - 1), 20s));
  options.spread = spread;
  Measurement whole = new_measurement("run", options.name);
  whole.settings = settings_of(options);
  options.processes = 1;
  options.spread.reset();

  const DefaultJournal default_journal{options.journal, options.name};
  Journal* journal = options.journal;
  if (journal != nullptr) journal->add_result(Entry::whole, Result{whole});

  const Ns start = now_ns();
  std::vector<Result> runs;
  runs.push_back(run_here(options));
  if (!runs.front().complete) return std::move(runs.front());

  const InterruptGuard guard;
  const std::vector<std::string> words = worker_words(
      {.task = "run", .workloads = {request}, .run = options_like(runs.front(), options, count)});
  try {
    for (std::int64_t done = 1; done < count && runs.back().complete && !interrupted(); ++done) {
      if (journal != nullptr) journal->add_result(Entry::finished, runs.back());
      const auto waiting = [&] {
        if (options.on_progress) options.on_progress({"processes", done, count});
      };
      const Ns due = start + spread.count() / (count - 1) * done;
      for (Ns left = 0; (left = due - now_ns()) > 0 && !interrupted(); waiting()) {
        std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(left * 1ns, 100ms));
      }
      if (!interrupted())
        runs.push_back(
            result_from_json(WorkerProcess{"", words, descriptor_of(journal)}.receive(waiting)));
    }
  } catch (...) {
    mark_incomplete(whole, interrupted() ? nullptr : std::current_exception());
    if (auto run = unfinished_run(journal)) runs.push_back(std::move(*run));
  }
  if (std::ssize(runs) < count) mark_incomplete(whole, nullptr);
  whole.parts = Repeats{std::move(runs)};
  return finish(std::move(whole));
}

}  // namespace stepbench
