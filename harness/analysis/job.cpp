#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <thread>

#include "stepbench/harness/analysis/analyze.hpp"
#include "stepbench/harness/analysis/import_findings.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/ledger/stragglers.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/find_traces.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

struct Outcome {
  std::optional<Result> result;
  std::exception_ptr error;
};

// A thread drops one rank's trace before it reads the next, so memory does not grow with the job.
std::vector<Outcome> analyze_each(const std::vector<fs::path>& files, AnalyzeOptions options) {
  options.keep_trace = false;
  std::vector<Outcome> outcomes(files.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < files.size(); i = next++) {
      try {
        outcomes[i].result = analyze(read_trace_file(files[i], options.read), files[i], options);
      } catch (...) {
        outcomes[i].error = std::current_exception();
      }
    }
  };
  const auto jobs =
      options.jobs > 0 ? options.jobs : static_cast<std::int64_t>(usable_cpus(describe_machine()));
  std::vector<std::jthread> helpers;
  for (std::int64_t i = 1; i < std::min(jobs, std::ssize(files)); ++i) helpers.emplace_back(work);
  work();
  helpers.clear();
  return outcomes;
}

// Numbers the ranks, and returns whether there is evidence that they are of one job.
bool number_ranks(std::vector<Result>& ranks) {
  const auto distinct = [&](auto number_of) {
    std::set<std::int64_t> seen;
    const bool all = std::ranges::all_of(ranks, [&](const Result& result) {
      const std::optional<std::int64_t> number = number_of(result);
      return number && seen.insert(*number).second;
    });
    for (Result& result : ranks) {
      if (all) result.source->rank = number_of(result);
    }
    return all;
  };
  const auto stated = [](const Result& result) { return result.source->rank; };
  const auto in_name = [](const Result& result) { return rank_in_name(result.source->path); };
  // TensorBoard keeps one profile's hosts side by side, and nothing numbers them.
  const auto host_of_profile = [&](const Result& result) -> std::optional<std::int64_t> {
    const fs::path path = result.source->path;
    if (result.source->format != "xplane" || !in_tensorboard_profile(path) ||
        path.parent_path() != fs::path{ranks.front().source->path}.parent_path()) {
      return std::nullopt;
    }
    return &result - ranks.data();
  };
  if (!distinct(stated) && !distinct(in_name) && !distinct(host_of_profile)) return false;
  std::ranges::sort(ranks, {}, stated);
  return true;
}

const Result& slowest_rank(const std::vector<Result>& ranks,
                           const std::vector<Straggler>& stragglers) {
  std::map<std::optional<std::int64_t>, Ns> excess;
  for (const Straggler& step : stragglers) excess[step.rank] += step.excess_ns;
  return *std::ranges::max_element(ranks, {}, [&](const Result& result) {
    return std::pair{excess[result.source->rank], result.stats.mean_ns};
  });
}

Result combine(std::vector<Result> ranks, const AnalyzeOptions& options) {
  const bool one_job = number_ranks(ranks);
  std::vector<Straggler> stragglers;
  if (one_job) stragglers = find_stragglers(ranks);

  Result job = slowest_rank(ranks, stragglers);
  const Imported& shown = *job.source;
  job.notes.push_back(
      one_job ? fmt::format("the figures are those of the slowest rank, {}", *shown.rank)
              : fmt::format("nothing shows that these traces are ranks of one job; "
                            "the figures are those of the slowest, {}",
                            job.name));
  if (one_job && shown.world_size > std::ssize(ranks)) {
    job.notes.push_back(fmt::format("only {} of {} ranks are here, so the straggler may be another",
                                    ranks.size(), *shown.world_size));
  }
  if (one_job && stragglers.empty()) job.notes.emplace_back("the ranks have no step in common");
  if (options.keep_trace) {
    job.trace = std::make_shared<const Trace>(read_trace(shown.path, options.read));
  }
  job.ranks = std::move(ranks);
  job.stragglers = std::move(stragglers);
  add_import_findings(job);
  return job;
}

}  // namespace

Result analyze(const std::vector<fs::path>& paths, const AnalyzeOptions& options) {
  if (paths.empty()) throw InputError("nothing to analyze; give a trace file or a folder");
  std::vector<fs::path> files;
  std::vector<std::string> notes;
  for (const fs::path& path : paths) {
    const FoundTraces found = find_traces(path);
    files.insert(files.end(), found.files.begin(), found.files.end());
    notes.insert(notes.end(), found.notes.begin(), found.notes.end());
  }

  Result result;
  if (files.size() == 1) {
    result = analyze(read_trace_file(files[0], options.read), files[0], options);
  } else {
    std::vector<Outcome> outcomes = analyze_each(files, options);
    std::vector<Result> ranks;
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (outcomes[i].result) {
        ranks.push_back(std::move(*outcomes[i].result));
        continue;
      }
      // One bad file in a folder need not cost the rest; one that the user named is an error.
      if (std::ranges::count(paths, files[i]) > 0) std::rethrow_exception(outcomes[i].error);
      notes.push_back("left out " + message_of(outcomes[i].error));
    }
    if (ranks.empty()) std::rethrow_exception(outcomes.front().error);
    const std::int64_t unreadable = std::ssize(files) - std::ssize(ranks);
    result = combine(std::move(ranks), options);
    result.quality["unreadable_files"] = unreadable;
    const fs::path folder = fs::absolute(files.front()).parent_path();
    result.name = (paths.size() == 1 ? fs::weakly_canonical(paths[0]) : folder).filename().string();
  }
  result.notes.insert(result.notes.end(), notes.begin(), notes.end());
  return result;
}

}  // namespace stepbench
