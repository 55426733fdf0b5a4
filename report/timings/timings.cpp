#include "stepbench/report/timings/timings.hpp"

#include <fmt/format.h>

#include "stepbench/harness/analysis/series_result.hpp"
#include "stepbench/report/timings/formats.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {

std::vector<Timings> parse_timings(std::string_view text, const TimingsOptions& options) {
  const std::string_view content = trim(text);
  if (content.find('\0') != std::string_view::npos) {
    throw InputError("this is not text; save a spreadsheet as CSV");
  }
  std::vector<Timings> all = content.starts_with('{') || content.starts_with('[')
                                 ? timings::from_json(text, options)
                                 : std::vector{timings::from_table(text, options)};
  std::erase_if(all, [](const Timings& series) { return series.times_ns.empty(); });
  if (all.empty()) throw InputError("there are no times in it");
  for (const Timings& series : all) {
    for (const double time : series.times_ns) {
      if (time >= 0 && time < 1e18) continue;
      throw InputError(fmt::format("{:g} ns is not a time that a step can take", time));
    }
  }
  return all;
}

std::vector<Timings> read_timings(const std::filesystem::path& path,
                                  const TimingsOptions& options) {
  std::error_code ignored;
  const std::string text =
      read_text_file(std::filesystem::is_directory(path, ignored) ? path / "result.json" : path,
                     largest_timings_bytes);
  const std::string name = path == "-" ? "standard input" : path.string();
  try {
    std::vector<Timings> all = parse_timings(text, options);
    if (all.front().name.empty()) all.front().name = path == "-" ? name : path.filename().string();
    return all;
  } catch (const InputError& error) {
    throw InputError(name + ": " + error.what());
  }
}

Result result_of(Timings timings) {
  Result result = result_of_series(std::move(timings.name), std::move(timings.times_ns));
  result.notes = std::move(timings.notes);
  result.machine = std::move(timings.machine);
  result.quality["skipped_rows"] = timings.skipped;
  return result;
}

}  // namespace stepbench
