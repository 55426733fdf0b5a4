#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"

namespace stepbench::formats {
namespace {

std::vector<Timings> read_hyperfine(const json::Json& document, const TimingsOptions& options) {
  std::vector<Timings> all;
  for (const json::Json& result : document.at("results")) {
    all.push_back({result.value("command", ""),
                   timings::times_of(result.at("times"), options.ns_per_unit.value_or(1e9))});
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
