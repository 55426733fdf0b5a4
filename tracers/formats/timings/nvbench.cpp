#include <optional>

#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"
#include "stepbench/tracers/formats/timings/records.hpp"

namespace stepbench::formats {
namespace {

constexpr std::string_view nvbench_header = "Benchmark,Device,Device Name";
constexpr const char* nvbench_note = "nvbench gives one mean for each state, so there is no spread";

std::optional<double> value_of_summary(const json::Json& summary) {
  for (const char* key : {"data", "values"}) {
    for (const json::Json& entry : summary.value(key, json::Json::array())) {
      if (entry.value("name", "") == "value") return timings::number_of(entry.at("value"));
    }
  }
  if (!summary.contains("value")) return std::nullopt;
  return timings::number_of(summary.at("value").at("value"));
}

// In seconds. Files of 2021 name a summary by its key, and later ones by its tag.
std::optional<double> mean_of_state(const json::Json& state) {
  const json::Json summaries = state.value("summaries", json::Json{});
  for (const std::string_view wanted :
       {"nv/cold/time/gpu/mean", "Average GPU Time (Cold)", "nv/batch/time/gpu/mean",
        "nv/cpu_only/time/cpu/mean", "nv/cold/time/cpu/mean"}) {
    for (const auto& [key, summary] : summaries.items()) {
      if (summary.value("tag", key) == wanted) return value_of_summary(summary);
    }
  }
  return std::nullopt;
}

// nvbench reports an exception in a benchmark as a skip.
bool skipped_by_error(const std::string& reason) { return reason.starts_with("Unexpected error"); }

std::vector<Timings> read_nvbench_json(const json::Json& document, const TimingsOptions& options) {
  std::vector<Timings> all;
  for (const json::Json& benchmark : document.at("benchmarks")) {
    for (const auto& [key, state] : benchmark.at("states").items()) {
      Timings series{.name = benchmark.value("name", "") + " " +
                             state.value("name", state.value("description", key))};
      if (state.value("is_skipped", false)) {
        const std::string reason = state.value("skip_reason", "");
        if (!skipped_by_error(reason)) continue;
        series.error = reason;
        series.failed = 1;
      } else if (const std::optional<double> mean = mean_of_state(state)) {
        series.times_ns = {*mean * options.ns_per_unit.value_or(1e9)};
        series.notes = {nvbench_note};
      }
      all.push_back(std::move(series));
    }
  }
  return all;
}

bool is_nvbench_figure(const std::string& heading) {
  const std::string name = lower_case(heading);
  return name == "benchmark" || name == "device name" || name == "skipped" || name == "samples" ||
         name.ends_with("(pow2)") || name.ends_with("sec)") || name.starts_with("noise") ||
         name.find("/s") != std::string::npos || name.starts_with("bwutil");
}

std::vector<Timings> read_nvbench_csv(std::string_view text, const TimingsOptions& options) {
  const std::string column = options.column.empty() ? "GPU Time (sec)" : options.column;
  std::vector<Timings> all;
  for (const json::Json& row : timings::records_of_csv(text, nvbench_header)) {
    if (row.value("Skipped", "") == "Yes" || !row.contains(column)) continue;
    std::string name = row.value("Benchmark", "");
    for (const auto& [heading, value] : row.items()) {
      if (!is_nvbench_figure(heading)) name += " " + heading + "=" + timings::text_of(value);
    }
    const double mean = timings::number_of(row.at(column));
    all.push_back({name, {mean * options.ns_per_unit.value_or(1e9)}, {nvbench_note}});
  }
  return all;
}

}  // namespace

Reader nvbench_reader() {
  return {.kind = FileKind::timings,
          .description = "nvbench's results",
          .recognises =
              [](std::string_view start) {
                return start.starts_with(nvbench_header) ||
                       (start.find("\"states\"") != std::string_view::npos &&
                        json::has_member(start, "benchmarks") &&
                        !json::has_member(start, "context"));
              },
          .read_timings =
              [](std::string_view text, const TimingsOptions& options) {
                return text.starts_with(nvbench_header)
                           ? read_nvbench_csv(text, options)
                           : timings::from_json<read_nvbench_json>(text, options);
              }};
}

}  // namespace stepbench::formats
