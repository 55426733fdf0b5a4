#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/timings/from_json.hpp"
#include "stepbench/tracers/formats/timings/records.hpp"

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
  series.failed = std::ssize(all) - std::ssize(series.times_ns);
  series.error =
      fmt::format("{} of {} runs ended in an error, the first {}", series.failed, all.size(),
                  failure->is_null() ? "by a signal" : "with status " + failure->dump());
}

// Version 2 has an object for each run, in which each metric has a value and a unit.
void add_measurements(const json::Json& measurements, const TimingsOptions& options,
                      Timings& series) {
  json::Json exit_codes = json::Json::array();
  for (const json::Json& run : measurements) {
    const json::Json& time = run.at(options.column.empty() ? "time_wall_clock" : options.column);
    const auto unit =
        options.ns_per_unit ? options.ns_per_unit : ns_per_unit(time.value("unit", ""));
    if (!unit) throw InputError("not a time: " + time.dump());
    series.times_ns.push_back(time.at("value").get<double>() * *unit);
    exit_codes.push_back(run.value("exit_code", json::Json(0)));
  }
  set_failed_runs_apart(exit_codes, series);
}

std::vector<Timings> read_hyperfine(const json::Json& document, const TimingsOptions& options) {
  std::vector<Timings> all;
  for (const json::Json& result : document.at("results")) {
    Timings& series = all.emplace_back();
    series.name = timings::text_of(result.value("name", json::Json{}));
    if (series.name.empty()) series.name = result.value("command", "");
    if (result.contains("measurements")) {
      add_measurements(result.at("measurements"), options, series);
    } else {
      series.times_ns = timings::times_of(result.at("times"), options.ns_per_unit.value_or(1e9));
      set_failed_runs_apart(result.value("exit_codes", json::Json::array()), series);
    }
  }
  return all;
}

constexpr std::string_view hyperfine_header = "command,mean,stddev,median";

std::vector<Timings> read_hyperfine_csv(std::string_view text, const TimingsOptions& options) {
  const std::string column = options.column.empty() ? "median" : options.column;
  std::vector<Timings> all;
  for (const json::Json& row : timings::records_of_csv(text, hyperfine_header)) {
    const double time = timings::number_of(row.value(column, json::Json{}));
    all.push_back(
        {row.value("command", ""),
         {time * options.ns_per_unit.value_or(1e9)},
         {"the CSV has one " + column + " for each command; --export-json keeps every run"}});
  }
  return all;
}

}  // namespace

Reader hyperfine_reader() {
  return {.kind = FileKind::timings,
          .description = "hyperfine's results",
          .recognises =
              [](std::string_view start) {
                return json::has_member(start, "results") || start.starts_with(hyperfine_header);
              },
          .read_timings =
              [](std::string_view text, const TimingsOptions& options) {
                return text.starts_with(hyperfine_header)
                           ? read_hyperfine_csv(text, options)
                           : timings::from_json<read_hyperfine>(text, options);
              }};
}

}  // namespace stepbench::formats
