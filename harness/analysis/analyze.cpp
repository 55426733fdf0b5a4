#include "stepbench/harness/analysis/analyze.hpp"

#include <atomic>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "stepbench/harness/analysis/analyze_traces.hpp"
#include "stepbench/harness/analysis/import_trace.hpp"
#include "stepbench/harness/conclude.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/ledger/prediction/model.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/find_traces.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

struct Attempt {
  std::optional<Result> result;
  std::exception_ptr error;
};

Result unpredicted(Measurement measurement) {
  measurement.keep_trace = true;
  measurement.predicts = false;
  return finish(std::move(measurement));
}

// A thread drops all but a few steps of one rank's trace before it reads the next, so a job of
// large traces needs little more memory than one.
std::vector<Attempt> analyze_each(const std::vector<fs::path>& files,
                                  const AnalyzeOptions& options) {
  std::vector<Attempt> attempts(files.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < files.size(); i = next++) {
      try {
        Result rank =
            unpredicted(import_trace(read_trace_file(files[i], options.read), files[i], options));
        rank.trace = prediction::excerpt_of(rank, *rank.trace);
        attempts[i].result = std::move(rank);
      } catch (...) {
        attempts[i].error = std::current_exception();
      }
    }
  };
  const auto jobs =
      options.jobs > 0 ? options.jobs : static_cast<std::int64_t>(usable_cpus(describe_machine()));
  std::vector<std::jthread> helpers;
  for (std::int64_t i = 1; i < std::min(jobs, std::ssize(files)); ++i) helpers.emplace_back(work);
  work();
  helpers.clear();
  return attempts;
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
  const auto in_name = [](const Result& result) { return rank_in_name(result.inputs.front()); };
  // TensorBoard keeps one profile's hosts side by side, and nothing numbers them.
  const auto host_of_profile = [&](const Result& result) -> std::optional<std::int64_t> {
    const fs::path& path = result.inputs.front();
    if (result.source->format != "xplane" || !in_tensorboard_profile(path) ||
        path.parent_path() != ranks.front().inputs.front().parent_path()) {
      return std::nullopt;
    }
    return &result - ranks.data();
  };
  if (!distinct(stated) && !distinct(in_name) && !distinct(host_of_profile)) return false;
  std::ranges::sort(ranks, {}, stated);
  return true;
}

Result analyze_ranks(const std::vector<fs::path>& paths, const std::vector<fs::path>& files,
                     std::vector<std::string> notes, const AnalyzeOptions& options) {
  std::vector<Attempt> attempts = analyze_each(files, options);
  Ranks ranks;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (attempts[i].result) {
      ranks.results.push_back(std::move(*attempts[i].result));
      continue;
    }
    // A bad file in a folder is left out. One that the user named is an error.
    if (std::ranges::count(paths, files[i]) > 0) std::rethrow_exception(attempts[i].error);
    notes.push_back("left out " + message_of(attempts[i].error));
  }
  if (ranks.results.empty()) std::rethrow_exception(attempts.front().error);
  ranks.one_job = number_ranks(ranks.results);

  const fs::path folder = paths.size() == 1 ? fs::weakly_canonical(paths[0])
                                            : fs::absolute(files.front()).parent_path();
  Measurement job = new_measurement("analyze", folder.filename().string());
  job.notes = std::move(notes);
  job.quality["unreadable_files"] = std::ssize(files) - std::ssize(ranks.results);
  const bool one_job = ranks.one_job && ranks.results.size() > 1;
  job.parts = std::move(ranks);
  Result result = unpredicted(std::move(job));
  // Traces that are not of one job are not replayed together.
  for (Result& rank : one_job ? std::span<Result>{} : result.ranks) rank.trace.reset();
  // Only now is it known which rank is shown, so its trace is read a second time.
  if (options.keep_trace) {
    Trace trace = read_trace(result.inputs.at(0), options.read);
    make_public(trace);
    result.trace = std::make_shared<const Trace>(std::move(trace));
  }
  for (const fs::path& file : files) result.inputs.push_back(fs::absolute(file));
  return result;
}

}  // namespace

Result analyze(TraceFile file, const fs::path& path, const AnalyzeOptions& options) {
  return finish(import_trace(std::move(file), path, options));
}

Result analyze(const std::vector<fs::path>& paths, const AnalyzeOptions& options) {
  Result result = analyze_traces(paths, options);
  conclude(result);
  for (Result& rank : result.ranks) rank.trace.reset();
  if (!options.keep_trace) result.trace.reset();
  return result;
}

Result analyze_traces(const std::vector<fs::path>& paths, const AnalyzeOptions& options) {
  if (paths.empty()) throw InputError("nothing to analyze; give a trace file or a folder");
  std::vector<fs::path> files;
  std::vector<std::string> notes;
  for (const fs::path& path : paths) {
    const FoundTraces found = find_traces(path);
    files.insert(files.end(), found.files.begin(), found.files.end());
    notes.insert(notes.end(), found.notes.begin(), found.notes.end());
  }

  if (files.size() != 1) return analyze_ranks(paths, files, std::move(notes), options);
  Measurement measurement =
      import_trace(read_trace_file(files[0], options.read), files[0], options);
  measurement.notes.insert(measurement.notes.end(), notes.begin(), notes.end());
  return unpredicted(std::move(measurement));
}

}  // namespace stepbench
