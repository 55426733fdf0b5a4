#include "stepbench/harness/analysis/find_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <utility>

#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/harness/analysis/series_result.hpp"
#include "stepbench/harness/recovery/recover.hpp"
#include "stepbench/result/failure.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/file_kind.hpp"
#include "stepbench/tracers/formats/find_traces.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder, error}) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry);
  }
  if (error) throw InputError(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  std::ranges::sort(entries);
  return entries;
}

bool has_result_file(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "result.json", ignored) || !journals_in(folder).empty();
}

void fail_with(std::string error, Outcome& outcome) {
  inherit_incompleteness({false, "error", std::move(error)}, outcome);
}

Result failed_run(const fs::path& path, std::string error) {
  return result_of({.name = path.filename().string(), .error = std::move(error)});
}

// "rank-3", as `rank_folder` names it.
bool is_rank_folder(const fs::path& folder) {
  const std::string name = folder.filename().string();
  return name.starts_with("rank-") && to_number(name.substr(5)) && has_result_file(folder);
}

std::optional<Result> load_job(const fs::path& folder) {
  std::optional<Result> slowest;
  Facts job;
  std::int64_t saved = 0;
  for (const fs::path& entry : visible_entries(folder)) {
    if (!is_rank_folder(entry)) continue;
    Result rank = load(entry);
    ++saved;
    add_inputs(rank, job);
    if (const std::string failure = failure_of(rank); !failure.empty())
      fail_with(fmt::format("{}: {}", entry.filename().string(), failure), job);
    if (!slowest || rank.stats.mean_ns > slowest->stats.mean_ns) slowest = std::move(rank);
  }
  if (!slowest) return std::nullopt;
  const double size = to_number(text_of(slowest->settings, "world_size")).value_or(0);
  if (static_cast<double>(saved) < size)
    fail_with(fmt::format("only {} of {} ranks saved a result", saved, size), job);
  if (!job.complete) static_cast<Outcome&>(*slowest) = job;
  slowest->inputs = job.inputs;
  slowest->settings.erase("rank");  // which one is the slowest is no difference in settings
  slowest->notes.emplace_back("the figures are those of the slowest rank");
  return slowest;
}

// What one walk through a folder finds.
class RunSearch {
 public:
  explicit RunSearch(fs::path root) : root_{std::move(root)} { walk(root_, 0); }

  std::vector<FoundRun> take(const TimingsOptions& options) && {
    if (has_traces_at_top_ || (has_traces_ && !has_results_)) return {};
    // Beside results, a table is more likely somebody's summary of them than a benchmark.
    for (const fs::path& file : timings_files_) {
      if (!has_results_ || extension_of(file) == ".json") add_timings(file, options);
    }
    if (std::ranges::all_of(found_, &FoundRun::empty)) return {};
    std::ranges::stable_sort(found_, {}, &FoundRun::place);
    return std::move(found_);
  }

 private:
  static fs::path extension_of(const fs::path& file) {
    return without_compression(file).extension();
  }
  fs::path place_of_file(const fs::path& file) const {
    return without_compression(file).replace_extension().lexically_relative(root_);
  }

  void walk(const fs::path& folder, int depth) {
    constexpr int deepest = 12;
    if (depth > deepest)
      throw InputError(fmt::format("{} is more than {} folders deep", folder.string(), deepest));
    std::vector<fs::path> entries = visible_entries(folder);
    // A run writes TensorBoard's scalars while it goes on, and the rest at its end.
    std::erase_if(entries, [](const fs::path& entry) {
      return entry.filename().string().starts_with("events.out.tfevents");
    });
    if (entries.empty() && depth > 0) {
      found_.push_back({.place = folder.lexically_relative(root_),
                        .result = failed_run(folder, folder.string() + " holds no result"),
                        .empty = true});
    }
    for (const fs::path& entry : entries) {
      std::error_code ignored;
      if (fs::is_regular_file(entry, ignored)) {
        add_file(entry);
      } else if (fs::is_directory(entry, ignored) && !is_link_to_sibling(entry) &&
                 !add_run(entry, entry.lexically_relative(root_))) {
        walk(entry, depth + 1);
      }
    }
  }

  // Such as `latest`, which would count a run twice.
  static bool is_link_to_sibling(const fs::path& entry) {
    std::error_code ignored;
    return fs::is_symlink(entry, ignored) &&
           fs::equivalent(fs::canonical(entry, ignored).parent_path(), entry.parent_path(),
                          ignored);
  }

  void add_file(const fs::path& file) {
    const fs::path extension = extension_of(file);
    static const std::set<fs::path> known{".json", ".csv", ".pb", ".sqlite", ".nsys-rep"};
    if (!known.contains(extension)) return;
    std::error_code ignored;
    if (extension == ".json" && fs::file_size(file, ignored) == 0) {
      found_.push_back({place_of_file(file), failed_run(file, file.string() + " is empty")});
      return;
    }
    const FileKind kind = kind_of_file(file);
    has_traces_ |= kind == FileKind::trace;
    has_traces_at_top_ |= kind == FileKind::trace && !place_of_file(file).has_parent_path();
    if (kind == FileKind::timings) timings_files_.push_back(file);
    if (kind == FileKind::result) add_run(file, place_of_file(file));
  }

  bool add_run(const fs::path& path, const fs::path& place) {
    std::optional<Result> result;
    try {
      result = load_run(path);
    } catch (const InputError& error) {
      result = failed_run(path, error.what());
    }
    if (!result) return false;
    has_results_ = true;
    // An earlier comparison of saved runs holds only copies of them.
    if (!result->comparisons.empty() && result->comparisons.front().design == "saved") return true;
    const bool several = !result->arms.empty();
    for (Result& benchmark : benchmarks_in(std::move(*result))) {
      std::string part = several ? benchmark.name : "";
      found_.push_back({place, std::move(benchmark), std::move(part)});
    }
    return true;
  }

  void add_timings(const fs::path& file, const TimingsOptions& options) {
    for (Timings& timings : read_timings(file, options)) {
      const bool named = extension_of(file) == ".json" && timings.name != file.filename();
      std::string part = named ? timings.name : "";
      found_.push_back({place_of_file(file), result_of(std::move(timings)), std::move(part)});
    }
  }

  fs::path root_;
  std::vector<FoundRun> found_;
  std::vector<fs::path> timings_files_;
  bool has_results_ = false;
  bool has_traces_ = false;
  bool has_traces_at_top_ = false;  // then any results below are analyses of those traces
};

}  // namespace

std::optional<Result> load_run(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return has_result_file(path) ? load(path) : load_job(path);
  // A pipe can be read only once, so it cannot be identified first.
  if (fs::is_regular_file(path, ignored) && kind_of_file(path) == FileKind::result)
    return load(path);
  return std::nullopt;
}

std::vector<Result> benchmarks_in(Result result) {
  std::vector<Result> benchmarks = std::move(result.arms);
  for (Result& arm : benchmarks) {
    inherit_incompleteness(result, arm);
    add_inputs(result, arm);
  }
  if (benchmarks.empty()) benchmarks.push_back(std::move(result));
  return benchmarks;
}

std::vector<FoundRun> find_runs(const fs::path& folder, const TimingsOptions& options) {
  return RunSearch{folder}.take(options);
}

}  // namespace stepbench
