#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"

namespace stepbench::formats {
namespace {

std::vector<Timings> read_pytest_benchmark(const json::Json& document,
                                           const TimingsOptions& options) {
  const double unit = options.ns_per_unit.value_or(1e9);
  std::vector<Timings> all;
  for (const json::Json& benchmark : document.at("benchmarks")) {
    const json::Json& stats = benchmark.at("stats");
    Timings& series = all.emplace_back();
    series.name = benchmark.value("fullname", benchmark.value("name", ""));
    if (!stats.contains("data")) {
      series.times_ns = {stats.at("median").get<double>() * unit};
      series.notes = {"the file has only the median; --benchmark-save-data keeps every round"};
      continue;
    }
    series.times_ns = timings::times_of(stats.at("data"), unit);
    if (stats.value("iterations", 1.0) > 1)
      series.notes = {"each sample is a round's mean, not a single step"};
  }
  return all;
}

}  // namespace

Reader pytest_benchmark_reader() {
  return {.kind = FileKind::timings,
          .description = "pytest-benchmark's JSON",
          .recognises =
              [](std::string_view start) {
                return json::has_member(start, "machine_info") ||
                       (start.find("\"fullname\"") != std::string_view::npos &&
                        json::has_member(start, "benchmarks"));
              },
          .read_timings = timings::from_json<read_pytest_benchmark>};
}

}  // namespace stepbench::formats
