#include "stepbench/cli/saved_side.hpp"

#include <array>

#include "stepbench/cli/timings_flags.hpp"
#include "stepbench/harness/analysis/analyze.hpp"
#include "stepbench/report/run_folder.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/tracers/formats/find_traces.hpp"

namespace stepbench::cli {
namespace {

namespace fs = std::filesystem;

bool mentions(const fs::path& file, std::string_view key) {
  InputFile input{file};
  std::string window;
  std::array<char, 1 << 16> block;
  while (const std::size_t size = input.read(block.data(), block.size())) {
    window = window.substr(window.size() - std::min(window.size(), key.size()))
                 .append(block.data(), size);
    if (window.find(key) != std::string::npos) return true;
  }
  return false;
}

}  // namespace

std::vector<Result> load_side(const fs::path& path, const Arguments& arguments) {
  std::error_code ignored;
  std::vector<Result> results;
  if (fs::is_directory(path, ignored)
          ? !fs::exists(path / "result.json", ignored)
          : fs::is_regular_file(path, ignored) && looks_like_trace(path)) {
    AnalyzeOptions options{.keep_trace = false};
    options.read.step_name = arguments.text("step").value_or("");
    results.push_back(analyze({path}, options));
    return results;
  }
  if (fs::is_directory(path, ignored) ||
      (fs::is_regular_file(path, ignored) && mentions(path, "\"samples_ns\""))) {
    Result result = load(path);
    if (!result.arms.empty()) return std::move(result.arms);
    results.push_back(std::move(result));
    return results;
  }
  for (Timings& timings : read_timings(path, timings_options(arguments)))
    results.push_back(result_of(std::move(timings)));
  return results;
}

}  // namespace stepbench::cli
