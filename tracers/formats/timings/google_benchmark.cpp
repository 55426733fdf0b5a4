#include <algorithm>
#include <set>

#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"

namespace stepbench::formats {
namespace {

using json::Json;

std::vector<Timings> read_google_benchmark(const Json& document, const TimingsOptions& options) {
  const Json context = document.value("context", Json::object());
  std::optional<Machine> machine;
  if (context.contains("num_cpus")) {
    machine = {.host = context.value("host_name", ""), .cpus = context.value("num_cpus", 0)};
  }
  std::vector<Timings> all;
  // For a benchmark that has only aggregates, take its median, or else its mean.
  for (const std::string aggregate : {"", "median", "mean"}) {
    const std::size_t known = all.size();
    for (const Json& run : document.at("benchmarks")) {
      const bool failed = run.value("error_occurred", false) || run.value("skipped", false);
      if (failed || run.value("aggregate_name", "") != aggregate) continue;
      const std::string name = run.value("run_name", run.value("name", ""));
      auto series = std::ranges::find(all, name, &Timings::name);
      if (series < all.begin() + static_cast<std::ptrdiff_t>(known)) continue;
      if (series == all.end()) {
        series = all.insert(all.end(),
                            {.name = name,
                             .notes = {"each sample is a repetition's mean, not a single step"},
                             .machine = machine});
      }
      const auto unit =
          options.ns_per_unit ? options.ns_per_unit : ns_per_unit(run.value("time_unit", "ns"));
      if (!unit) throw InputError("unknown time_unit " + run.at("time_unit").dump());
      series->times_ns.push_back(run.at("real_time").get<double>() * *unit);
    }
  }
  std::set<std::string> failures;
  for (const Json& run : document.at("benchmarks")) {
    if (!run.value("error_occurred", false)) continue;
    failures.insert(run.value("run_name", run.value("name", "")) +
                    " failed: " + run.value("error_message", "no message"));
  }
  if (all.empty() && !failures.empty()) throw InputError(*failures.begin());
  for (Timings& series : all)
    series.notes.insert(series.notes.end(), failures.begin(), failures.end());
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
