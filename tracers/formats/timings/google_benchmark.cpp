#include <unordered_map>

#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"
#include "stepbench/tracers/formats/timings/records.hpp"

namespace stepbench::formats {
namespace {

using json::Json;

// A benchmark that was skipped, or a row of a complexity fit.
bool has_no_time(const Json& run) {
  return run.value("skipped", false) || run.contains("big_o") || run.contains("rms");
}

// The benchmark of a row, and which aggregate it is, if any. Before version 1.5, and in CSV, only
// the end of the name tells.
std::pair<std::string, std::string> identity_of(const Json& run) {
  const std::string name = run.value("name", "");
  if (run.contains("run_name")) return {run.value("run_name", ""), run.value("aggregate_name", "")};
  if (run.value("run_type", "") == "iteration") return {name, ""};
  for (const std::string_view aggregate : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
    if (name.ends_with("_" + std::string{aggregate}))
      return {name.substr(0, name.size() - aggregate.size() - 1), std::string{aggregate}};
  }
  return {name, ""};
}

constexpr std::string_view benchmark_header = "name,iterations,real_time,cpu_time";

Json parse_google_benchmark(std::string_view text) {
  if (json::opener(text) != '\0') return json::parse(text);
  Json runs = timings::records_of_csv(text, benchmark_header);
  for (Json& run : runs) {
    run["error_occurred"] = run.value("error_occurred", "") == "true";
    run["skipped"] = !run.contains("real_time");
  }
  return {{"benchmarks", std::move(runs)}};
}

std::vector<Timings> read_google_benchmark(const Json& document, const TimingsOptions& options) {
  const Json context = document.value("context", Json::object());
  std::optional<Machine> machine;
  if (context.contains("num_cpus")) {
    machine = {.host = context.value("host_name", ""), .cpus = context.value("num_cpus", 0)};
  }
  const std::string column = options.column.empty() ? "real_time" : options.column;
  std::vector<Timings> all;
  std::unordered_map<std::string, std::size_t> places;
  // For a benchmark that has only aggregates, take its median, or else its mean.
  for (const std::string aggregate : {"", "median", "mean"}) {
    const std::size_t known = all.size();
    for (const Json& run : document.at("benchmarks")) {
      const bool failed = run.value("error_occurred", false);
      const auto [name, kind] = identity_of(run);
      if (kind != aggregate || (!failed && has_no_time(run))) continue;
      const auto [place, added] = places.try_emplace(name, all.size());
      if (place->second < known) continue;
      if (added) {
        all.push_back({.name = name,
                       .notes = {"each sample is a repetition's mean, not a single step"},
                       .machine = machine});
      }
      Timings& series = all[place->second];
      if (failed) {
        ++series.failed;
        series.error = run.value("error_message", "");
        if (series.error.empty()) series.error = "an error with no message";
        continue;
      }
      const auto unit =
          options.ns_per_unit ? options.ns_per_unit : ns_per_unit(run.value("time_unit", "ns"));
      if (!unit) throw InputError("unknown time_unit " + run.at("time_unit").dump());
      series.times_ns.push_back(timings::number_of(run.at(column)) * *unit);
    }
  }
  return all;
}

}  // namespace

Reader google_benchmark_reader() {
  return {.kind = FileKind::timings,
          .description = "Google Benchmark's results",
          .recognises =
              [](std::string_view start) {
                return json::has_member(start, "benchmarks") ||
                       timings::has_header(start, benchmark_header);
              },
          .read_timings = timings::from_json<read_google_benchmark, parse_google_benchmark>};
}

}  // namespace stepbench::formats
