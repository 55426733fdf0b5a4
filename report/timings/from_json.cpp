#include <algorithm>
#include <set>

#include "stepbench/report/timings/formats.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/parse_json.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::timings {
namespace {

using json::Json;

std::vector<double> scaled(const Json& numbers, double ns_per_unit) {
  auto times = numbers.get<std::vector<double>>();
  for (double& time : times) time *= ns_per_unit;
  return times;
}

std::vector<Timings> from_hyperfine(const Json& document, const TimingsOptions& options) {
  std::vector<Timings> all;
  for (const Json& result : document.at("results")) {
    all.push_back({result.value("command", ""),
                   scaled(result.at("times"), options.ns_per_unit.value_or(1e9))});
  }
  return all;
}

std::vector<Timings> from_google_benchmark(const Json& document, const TimingsOptions& options) {
  const Json context = document.value("context", Json::object());
  std::optional<Machine> machine;
  if (context.contains("num_cpus")) {
    machine = {.host = context.value("host_name", ""), .cpus = context.value("num_cpus", 0)};
  }
  std::vector<Timings> all;
  // A file may hold nothing but aggregates. Then the median, else the mean, is all there is.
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

std::vector<Timings> from_stepbench(const Result& result) {
  std::vector<Timings> all;
  for (const Result& run : result.arms.empty() ? std::vector{result} : result.arms) {
    const bool from_first_call = run.calls_per_sample == 1 && run.warmup.stride == 1;
    Timings& series =
        all.emplace_back(Timings{.name = run.name, .notes = run.notes, .machine = run.machine});
    if (from_first_call) series.times_ns = run.warmup.samples_ns;
    series.times_ns.insert(series.times_ns.end(), run.samples_ns.begin(), run.samples_ns.end());
  }
  return all;
}

}  // namespace

std::vector<Timings> from_json(std::string_view text, const TimingsOptions& options) {
  const Json document = json::parse(text);
  try {
    if (document.is_array())
      return {{.times_ns = scaled(document, options.ns_per_unit.value_or(1))}};
    if (document.contains("benchmarks")) return from_google_benchmark(document, options);
    if (document.contains("results")) return from_hyperfine(document, options);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError("unexpected JSON: " + std::string{message.substr(message.find(' ') + 1)});
  }
  if (document.contains("samples_ns")) return from_stepbench(result_from_json(text));
  throw InputError(
      "this JSON is neither a list of numbers nor from hyperfine, Google Benchmark or stepbench");
}

}  // namespace stepbench::timings
