#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/result.hpp"
#include "stepbench/tracers/formats/timings_file.hpp"

namespace stepbench {

/// The result in a run folder or a result file, or that of the slowest rank in a job's folder of
/// rank-N folders. A job is incomplete if any of its ranks is, or saved nothing. Nothing for any
/// other path.
std::optional<Result> load_run(const std::filesystem::path& path);

/// A comparison's arms, which fail with it, or else the result itself.
std::vector<Result> benchmarks_in(Result result);

struct FoundRun {
  /// Its path below the folder that was searched, without a file's extension.
  std::filesystem::path place{};
  Result result{};
  std::string part{};  ///< its name within a file or comparison that can hold several
  bool empty = false;  ///< a folder with nothing in it, as a run that was killed leaves
};

/// The runs, jobs, results and files of timings in and below a folder, in the order of their paths.
/// A result that cannot be read is there as one that failed. Nothing for a folder of traces.
std::vector<FoundRun> find_runs(const std::filesystem::path& folder, const TimingsOptions& options);

}  // namespace stepbench
