#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"

namespace stepbench::formats {
namespace {

// pyperf moves what all benchmarks share up to the file, and what all runs share to the benchmark.
json::Json metadata_of(const json::Json& benchmark, const json::Json& document) {
  json::Json metadata = json::Json::object();
  for (const json::Json* level : {&document, &benchmark}) {
    for (const char* key : {"metadata", "common_metadata"}) {
      if (level->contains(key)) metadata.update(level->at(key));
    }
  }
  return metadata;
}

std::vector<Timings> read_pyperf(const json::Json& document, const TimingsOptions& options) {
  std::vector<Timings> all;
  std::string other_unit;
  for (const json::Json& benchmark : document.at("benchmarks")) {
    const json::Json metadata = metadata_of(benchmark, document);
    if (const std::string unit = metadata.value("unit", "second"); unit != "second") {
      other_unit = unit;
      continue;
    }
    Timings& series = all.emplace_back(Timings{.name = metadata.value("name", "")});
    if (metadata.value("loops", 0.0) != 1 || metadata.value("inner_loops", 1.0) != 1)
      series.notes = {"each sample is the mean of a loop of calls, not a single step"};
    // A run that only calibrates the loop has no values.
    for (const json::Json& run : benchmark.at("runs")) {
      const char* key = run.contains("samples") ? "samples" : "values";
      for (const json::Json& value : run.value(key, json::Json::array()))
        series.times_ns.push_back(value.get<double>() * options.ns_per_unit.value_or(1e9));
    }
  }
  if (all.empty() && !other_unit.empty())
    throw InputError("this pyperf file holds no times: its unit is " + other_unit);
  return all;
}

}  // namespace

Reader pyperf_reader() {
  return {.kind = FileKind::timings,
          .description = "pyperf's JSON",
          .recognises =
              [](std::string_view start) {
                return start.find("\"runs\"") != std::string_view::npos &&
                       json::has_member(start, "benchmarks") && !json::has_member(start, "context");
              },
          .read_timings = timings::from_json<read_pyperf>};
}

}  // namespace stepbench::formats
