#include "stepbench/harness/analysis/analyze.hpp"

#include <atomic>

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <iterator>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "stepbench/harness/analysis/analyze_traces.hpp"
#include "stepbench/harness/analysis/import_trace.hpp"
#include "stepbench/harness/analysis/job_ranks.hpp"
#include "stepbench/harness/conclude.hpp"
#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/machine.hpp"
#include "stepbench/ledger/figures/ranks.hpp"
#include "stepbench/ledger/prediction/model.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/find_traces.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

struct Attempt {
  std::vector<JobRank> ranks;
  std::exception_ptr error;
};

Result unpredicted(Measurement measurement) {
  measurement.keep_trace = true;
  measurement.predicts = false;
  return finish(std::move(measurement));
}

// Each keeps only the few steps of its trace that a prediction needs, unless `keep_whole`.
std::vector<JobRank> analyze_file(std::vector<TraceFile> traces, const fs::path& path,
                                  const AnalyzeOptions& options, bool keep_whole) {
  std::vector<JobRank> ranks;
  for (TraceFile& trace : traces) {
    JobRank rank{.position = ranks.size(), .rank_is_position = trace.rank_is_position};
    rank.result = unpredicted(import_trace(std::move(trace), path, options));
    if (keep_whole) rank.whole = rank.result.trace;
    rank.result.trace = prediction::excerpt_of(rank.result, *rank.result.trace);
    ranks.push_back(std::move(rank));
  }
  return ranks;
}

// A thread is done with one file's traces before it reads the next, so a job of large traces needs
// little more memory than one.
std::vector<Attempt> analyze_each(const std::vector<fs::path>& files,
                                  const AnalyzeOptions& options) {
  std::vector<Attempt> attempts(files.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < files.size(); i = next++) {
      try {
        attempts[i].ranks =
            analyze_file(read_ranks(files[i], options.read), files[i], options, false);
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

// What the paths that the user gave turned out to hold.
struct FoundJob {
  std::vector<fs::path> files{};
  std::vector<JobRank> ranks{};
  std::vector<std::string> notes{};
  std::int64_t unreadable = 0;
};

void read_files(const std::vector<fs::path>& paths, const AnalyzeOptions& options, FoundJob& job) {
  std::vector<Attempt> attempts = analyze_each(job.files, options);
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    std::ranges::move(attempts[i].ranks, std::back_inserter(job.ranks));
    if (!attempts[i].error) continue;
    // A bad file in a folder is left out. One that the user named is an error.
    if (std::ranges::count(paths, job.files[i]) > 0) std::rethrow_exception(attempts[i].error);
    job.notes.push_back("left out " + message_of(attempts[i].error));
    ++job.unreadable;
  }
  if (job.ranks.empty()) std::rethrow_exception(attempts.front().error);
}

bool is_one_folder(const std::vector<fs::path>& paths) {
  std::error_code ignored;
  return paths.size() == 1 && fs::is_directory(paths[0], ignored);
}

// Ranks may lie at unlike depths. A trace whose name gives a rank that is here is not even read.
void read_missing_ranks(const fs::path& folder, const AnalyzeOptions& options, FoundJob& job) {
  if (job.ranks.front().result.source->world_size == std::ssize(job.ranks)) return;
  std::vector<fs::path> files = find_other_traces(folder, job.files);
  std::erase_if(files, [&](const fs::path& file) {
    const auto rank = rank_in_name(file.filename());
    return rank && has_rank(job.ranks, *rank);
  });
  for (Attempt& attempt : analyze_each(files, options)) {
    if (attempt.error) job.notes.push_back("left out " + message_of(attempt.error));
    add_missing_ranks(job.ranks, std::move(attempt.ranks));
  }
  job.files.insert(job.files.end(), files.begin(), files.end());
}

// Only once the job has its figures is it known which rank is shown.
std::shared_ptr<const Trace> whole_trace_of(const Result& shown, std::span<const JobRank> ranks,
                                            const AnalyzeOptions& options) {
  const auto own = std::ranges::find_if(shown.ranks, [&](const Result& each) {
    return each.inputs.front() == shown.inputs.at(0) && each.source->rank == shown.source->rank;
  });
  const JobRank& rank = ranks[own - shown.ranks.begin()];
  if (rank.whole) return rank.whole;
  Trace trace = std::move(read_ranks(shown.inputs.at(0), options.read).at(rank.position).trace);
  make_public(trace);
  return std::make_shared<const Trace>(std::move(trace));
}

Result result_of_job(const std::vector<fs::path>& paths, FoundJob found,
                     const AnalyzeOptions& options) {
  drop_front_ends(found.ranks, found.notes);
  Ranks ranks;
  ranks.one_job = number_ranks(found.ranks);
  if (ranks.one_job && is_one_folder(paths)) read_missing_ranks(paths[0], options, found);
  for (JobRank& rank : found.ranks) ranks.results.push_back(std::move(rank.result));

  const fs::path place = paths.size() == 1 ? fs::weakly_canonical(paths[0])
                                           : fs::absolute(found.files.front()).parent_path();
  Measurement job = new_measurement("analyze", paths == found.files && paths.size() == 1
                                                   ? ranks.results.front().name
                                                   : place.filename().string());
  job.notes = std::move(found.notes);
  job.quality["unreadable_files"] = found.unreadable;
  const bool one_job = ranks.one_job && ranks.results.size() > 1;
  job.parts = std::move(ranks);
  Result result = unpredicted(std::move(job));
  // Traces that are not of one job are not replayed together.
  for (Result& rank : one_job ? std::span<Result>{} : result.ranks) rank.trace.reset();
  if (options.keep_trace) result.trace = whole_trace_of(result, found.ranks, options);
  for (const fs::path& file : found.files) result.inputs.push_back(fs::absolute(file));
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
  FoundJob job;
  for (const fs::path& path : paths) {
    const FoundTraces found = find_traces(path);
    job.files.insert(job.files.end(), found.files.begin(), found.files.end());
    job.notes.insert(job.notes.end(), found.notes.begin(), found.notes.end());
  }
  if (job.files.size() != 1) {
    read_files(paths, options, job);
    return result_of_job(paths, std::move(job), options);
  }

  const fs::path file = job.files[0];
  std::vector<TraceFile> traces = read_ranks(file, options.read);
  const TraceSource& source = traces.front().source;
  const auto rank = source.rank ? source.rank : rank_in_name(file);
  // Our own trace of one rank is a run's, or the copy that an analysis keeps.
  const bool of_job =
      is_one_folder(paths) && rank && source.world_size != 1 && source.format != "stepbench";
  if (traces.size() > 1 || (of_job && !find_other_traces(paths[0], job.files).empty())) {
    job.ranks = analyze_file(std::move(traces), file, options, options.keep_trace);
    return result_of_job(paths, std::move(job), options);
  }
  if (const auto missing = of_job ? missing_ranks(std::array{*rank}, source.world_size) : "";
      !missing.empty()) {
    job.notes.push_back(missing);
  }
  Measurement measurement = import_trace(std::move(traces.front()), file, options);
  measurement.notes.insert(measurement.notes.end(), job.notes.begin(), job.notes.end());
  return unpredicted(std::move(measurement));
}

}  // namespace stepbench
