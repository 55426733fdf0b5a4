#include "stepbench/harness/analysis/saved_side.hpp"

#include <utility>

#include "stepbench/harness/analysis/analyze.hpp"
#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/harness/analysis/series_result.hpp"
#include "stepbench/tracers/formats/file_kind.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

FileKind kind_of_side(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    return fs::exists(path / "result.json", ignored) ? FileKind::result : FileKind::trace;
  }
  // A pipe can be read only once, so it cannot be identified first.
  return fs::is_regular_file(path, ignored) ? kind_of_file(path) : FileKind::timings;
}

}  // namespace

std::vector<Result> load_side(const fs::path& path, const std::string& step_name,
                              const TimingsOptions& timings_options) {
  const FileKind kind = kind_of_side(path);
  std::vector<Result> results;
  if (kind == FileKind::trace) {
    AnalyzeOptions options{.keep_trace = false};
    options.read.step_name = step_name;
    results.push_back(analyze({path}, options));
    return results;
  }
  if (kind == FileKind::result) {
    Result result = load(path);
    if (!result.arms.empty()) return std::move(result.arms);
    results.push_back(std::move(result));
    return results;
  }
  for (Timings& timings : read_timings(path, timings_options))
    results.push_back(result_of(std::move(timings)));
  return results;
}

}  // namespace stepbench
