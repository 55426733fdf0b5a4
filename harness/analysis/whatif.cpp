#include "stepbench/harness/analysis/whatif.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/harness/analysis/analyze_traces.hpp"
#include "stepbench/harness/analysis/find_runs.hpp"
#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/harness/conclude.hpp"
#include "stepbench/ledger/prediction/change.hpp"
#include "stepbench/ledger/prediction/model.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

void check_changes(const WhatIfOptions& options) {
  for (const std::string& change : options.changes) prediction::parse_change(change);
  for (const auto& count : {options.cpus, options.recorded_workers, options.queue_depth}) {
    if (count && (*count < 1 || *count > 1'000'000))
      throw InputError(fmt::format(
          "CPUs, recorded workers and a queue's depth are from 1 to 1,000,000, not {}", *count));
  }
}

// A job's folder has a run for each rank. The result is that of the slowest.
Result with_traces(Result run) {
  const std::vector<fs::path> files = run.inputs;
  if (files.size() == 1) return load_with_trace(files.front());
  for (const fs::path& file : files) {
    Result rank = load_with_trace(file);
    if (rank.trace && rank.stats.mean_ns == run.stats.mean_ns) run.trace = rank.trace;
    if (rank.trace) rank.trace = prediction::excerpt_of(rank, *rank.trace);
    run.ranks.push_back(std::move(rank));
  }
  return run;
}

Result answered(Result result, const WhatIfOptions& options) {
  if (!result.arms.empty())
    throw InputError(
        "a comparison keeps no traces, so nothing can be predicted from it; run one of its arms "
        "with `bench run`");
  const auto has_trace = [](const Result& rank) { return rank.trace != nullptr; };
  if (result.ranks.size() > 1 && !std::ranges::all_of(result.ranks, has_trace))
    throw InputError(
        "these traces cannot be replayed as the ranks of one job: each needs a rank's number, and "
        "steps of at most 300,000 events. Give one of them");
  const bool traced = result.trace || !result.ranks.empty();
  if (!traced || result.steps.empty()) {
    result.what_if.clear();
    result.refusals = {
        {"",
         result.steps.empty()
             ? "the run traced no step; run it again without --no-trace"
             : "the result has no trace with it; give a run folder that still has its trace.json"}};
    return result;
  }
  conclude(result, Question{options.changes,
                            {options.cpus, options.recorded_workers, options.queue_depth}});
  for (Result& rank : result.ranks) rank.trace.reset();
  return result;
}

}  // namespace

Result whatif(Result result, const WhatIfOptions& options) {
  check_changes(options);
  if (!result.ranks.empty() && result.source) {
    // The ranks' traces were dropped to save memory, so they are read again.
    std::vector<fs::path> files;
    for (const Result& rank : result.ranks) {
      if (rank.inputs.size() == 1 && std::ranges::count(files, rank.inputs[0]) == 0)
        files.push_back(rank.inputs[0]);
    }
    WhatIfOptions as_before = options;
    ReadOptions& read = as_before.analyze.read;
    if (read.step_name.empty()) read.step_name = text_of(result.settings, "step");
    if (read.rules_file.empty()) read.rules_file = text_of(result.settings, "rules");
    if (!files.empty()) return whatif(files, as_before);
  }
  // `load` leaves the trace on disk.
  if (!result.trace && result.inputs.size() == 1) return whatif(result.inputs, options);
  return answered(std::move(result), options);
}

Result whatif(const std::vector<fs::path>& paths, const WhatIfOptions& options) {
  check_changes(options);
  // A run knows more than its trace: its untraced steps, its machine and its parameters.
  const ReadOptions& read = options.analyze.read;
  const bool as_saved = paths.size() == 1 && read.step_name.empty() && read.rules_file.empty();
  std::optional<Result> run = as_saved ? load_run(paths.front()) : std::nullopt;
  if (!run) return answered(analyze_traces(paths, options.analyze), options);
  if (run->source && run->ranks.size() > 1)
    throw InputError(
        "a saved analysis of a job keeps only its slowest rank's trace; give the job's own traces");
  Result result = with_traces(std::move(*run));
  make_public(result);  // it may be of an earlier release
  const bool of_own_job = !result.source && !result.ranks.empty();
  result = answered(std::move(result), options);
  if (of_own_job) result.ranks.clear();
  return result;
}

std::string refusals_of(const Result& result) {
  std::vector<std::string> lines;
  lines.reserve(result.refusals.size());
  for (const auto& [change, reason] : result.refusals)
    lines.push_back(change.empty() ? "no prediction: " + reason
                                   : fmt::format("no prediction for {}: {}", change, reason));
  return join(lines, "; ");
}

}  // namespace stepbench
