#include <unordered_map>

#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"

namespace stepbench::formats {
namespace {

using json::Json;

// A benchmark that was skipped, or a row of a complexity fit.
bool has_no_time(const Json& run) {
  return run.value("skipped", false) || run.contains("big_o") || run.contains("rms");
}

std::vector<Timings> read_google_benchmark(const Json& document, const TimingsOptions& options) {
  const Json context = document.value("context", Json::object());
  std::optional<Machine> machine;
  if (context.contains("num_cpus")) {
    machine = {.host = context.value("host_name", ""), .cpus = context.value("num_cpus", 0)};
  }
  std::vector<Timings> all;
  std::unordered_map<std::string, std::size_t> places;
  // For a benchmark that has only aggregates, take its median, or else its mean.
  for (const std::string aggregate : {"", "median", "mean"}) {
    const std::size_t known = all.size();
    for (const Json& run : document.at("benchmarks")) {
      const bool failed = run.value("error_occurred", false);
      if (run.value("aggregate_name", "") != aggregate || (!failed && has_no_time(run))) continue;
      const std::string name = run.value("run_name", run.value("name", ""));
      const auto [place, added] = places.try_emplace(name, all.size());
      if (place->second < known) continue;
      if (added) {
        all.push_back({.name = name,
                       .notes = {"each sample is a repetition's mean, not a single step"},
                       .machine = machine});
      }
      Timings& series = all[place->second];
      if (failed) {
        series.error = run.value("error_message", "");
        if (series.error.empty()) series.error = "an error with no message";
        continue;
      }
      const auto unit =
          options.ns_per_unit ? options.ns_per_unit : ns_per_unit(run.value("time_unit", "ns"));
      if (!unit) throw InputError("unknown time_unit " + run.at("time_unit").dump());
      series.times_ns.push_back(run.at("real_time").get<double>() * *unit);
    }
  }
  return all;
}

}  // namespace

Reader google_benchmark_reader() {
  return {
      .kind = FileKind::timings,
      .description = "Google Benchmark's JSON",
      .recognises = [](std::string_view start) { return json::has_member(start, "benchmarks"); },
      .read_timings = timings::from_json<read_google_benchmark>};
}

}  // namespace stepbench::formats
