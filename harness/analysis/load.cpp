#include "stepbench/harness/analysis/load.hpp"

#include <fmt/format.h>

#include <memory>
#include <string>
#include <utility>

#include "stepbench/harness/recovery/recover.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"

namespace stepbench {

namespace fs = std::filesystem;

Result load(const fs::path& path) {
  constexpr std::size_t largest_bytes = std::size_t{1} << 30;
  std::error_code ignored;
  if (!fs::exists(path / "result.json", ignored)) {
    for (const fs::path& journal : journals_in(path)) {
      if (auto recovered = recover_file(journal)) return std::move(*recovered);
    }
  }
  const fs::path file = fs::is_directory(path, ignored) ? path / "result.json" : path;
  const std::string text = read_text_file(file, largest_bytes);
  try {
    Result result = result_from_json(text);
    result.inputs = {fs::absolute(file)};
    return result;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

Result load_with_trace(const fs::path& path) {
  Result result = load(path);
  std::error_code ignored;
  const bool folder = fs::is_directory(path, ignored);
  const fs::path trace = (folder ? path : path.parent_path()) / "trace.json";
  if ((!folder && path.filename() != "result.json") || !fs::exists(trace, ignored)) return result;
  TraceFile file = read_trace_file(trace);
  if (file.source.format != "stepbench" || !file.source.repairs.empty()) {
    throw InputError(
        fmt::format("{} has changed since it was saved; restore it, or remove it to get a report "
                    "without a timeline",
                    trace.string()));
  }
  make_public(file.trace);
  result.trace = std::make_shared<const Trace>(std::move(file.trace));
  return result;
}

}  // namespace stepbench
