#include "stepbench/harness/analysis/series_result.hpp"

#include "stepbench/findings/findings.hpp"
#include "stepbench/stats/steady_state.hpp"

namespace stepbench {

Result result_of_series(std::string name, std::vector<double> times_ns) {
  Result result = new_result("stats", std::move(name));
  const stats::SteadyState state = stats::find_steady_state(times_ns);
  const auto cut = static_cast<std::int64_t>(state.from);
  result.warmup = {.samples_ns = {times_ns.begin(), times_ns.begin() + cut},
                   .calls = cut,
                   .shape = std::string{name_of(state.shape)},
                   .swing = state.swing};
  if (state.shape != stats::Shape::unknown)
    result.warmup.steady = state.shape == stats::Shape::steady;
  if (state.shape == stats::Shape::steady) result.warmup.steady_from = cut;

  result.samples_ns.assign(times_ns.begin() + cut, times_ns.end());
  result.stats = stats::summarize(result.samples_ns);
  if (result.stats.median_ns > 0) {
    result.first_call = {.wall_ns = times_ns.front(),
                         .over_median = times_ns.front() / result.stats.median_ns};
  }
  add_findings(result);
  return result;
}

Result result_of(Timings timings) {
  Result result = result_of_series(std::move(timings.name), std::move(timings.times_ns));
  result.notes = std::move(timings.notes);
  result.machine = std::move(timings.machine);
  result.quality["skipped_rows"] = timings.skipped;
  return result;
}

}  // namespace stepbench
