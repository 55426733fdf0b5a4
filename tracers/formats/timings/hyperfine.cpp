#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"

namespace stepbench::formats {
namespace {

// Under --ignore-failure, hyperfine keeps the times of runs that failed. The exit code of one that
// a signal ended can be null.
void set_failed_runs_apart(const json::Json& exit_codes, Timings& series) {
  const auto failure = std::ranges::find_if(exit_codes, [](const auto& code) { return code != 0; });
  if (failure == exit_codes.end()) return;
  const std::vector<double> all = std::exchange(series.times_ns, {});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i < exit_codes.size() && exit_codes.at(i) == 0) series.times_ns.push_back(all[i]);
  }
  series.error = fmt::format("{} of {} runs ended in an error, the first {}",
                             all.size() - series.times_ns.size(), all.size(),
                             failure->is_null() ? "by a signal" : "with status " + failure->dump());
}

std::vector<Timings> read_hyperfine(const json::Json& document, const TimingsOptions& options) {
  std::vector<Timings> all;
  for (const json::Json& result : document.at("results")) {
    all.push_back({result.value("command", ""),
                   timings::times_of(result.at("times"), options.ns_per_unit.value_or(1e9))});
    set_failed_runs_apart(result.value("exit_codes", json::Json::array()), all.back());
  }
  return all;
}

}  // namespace

Reader hyperfine_reader() {
  return {.kind = FileKind::timings,
          .description = "hyperfine's JSON",
          .recognises = [](std::string_view start) { return json::has_member(start, "results"); },
          .read_timings = timings::from_json<read_hyperfine>};
}

}  // namespace stepbench::formats
