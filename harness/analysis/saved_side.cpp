#include "stepbench/harness/analysis/saved_side.hpp"

#include <array>
#include <utility>
#include <vector>

#include "stepbench/harness/analysis/analyze.hpp"
#include "stepbench/harness/analysis/find_runs.hpp"
#include "stepbench/harness/analysis/name_runs.hpp"
#include "stepbench/harness/analysis/series_result.hpp"
#include "stepbench/tracers/formats/file_kind.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

// A side that is neither a run nor a folder of runs.
std::vector<Result> import_side(const fs::path& path, const ReadOptions& read_options,
                                const TimingsOptions& timings_options) {
  std::error_code ignored;
  std::vector<Result> results;
  if (fs::is_directory(path, ignored) ||
      (fs::is_regular_file(path, ignored) && kind_of_file(path) == FileKind::trace)) {
    results.push_back(analyze({path}, {.read = read_options, .keep_trace = false}));
    return results;
  }
  for (Timings& timings : read_timings(path, timings_options))
    results.push_back(result_of(std::move(timings)));
  return results;
}

}  // namespace

SavedSides load_sides(const fs::path& before, const fs::path& after,
                      const ReadOptions& read_options, const TimingsOptions& timings_options) {
  const std::array paths{before, after};
  std::array<std::vector<Result>, 2> results;
  std::array<std::vector<FoundRun>, 2> found;
  for (std::size_t side = 0; side < 2; ++side) {
    const fs::path& path = paths[side];
    if (auto run = load_run(path)) {
      results[side] = benchmarks_in(std::move(*run));
      continue;
    }
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) found[side] = find_runs(path, timings_options);
    if (found[side].empty()) results[side] = import_side(path, read_options, timings_options);
  }
  const bool two_folders = results[0].empty() && results[1].empty();
  auto named = name_runs(std::move(found));
  for (std::size_t side = 0; side < 2; ++side) {
    if (results[side].empty()) results[side] = std::move(named[side]);
  }
  return {.before = std::move(results[0]), .after = std::move(results[1]), .by_name = two_folders};
}

}  // namespace stepbench
