#include "stepbench/harness/input_profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/harness/result.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// The step without its input. A median, since the stages' costs are those of a typical step too.
double model_ns(const Result& result, bool prefetched) {
  std::vector<double> times;
  for (const StepLedger& step : result.steps) {
    const Ns rest = step.wall_ns - step.ledger_ns[Category::input].value_or(0);
    // On a shared CPU the prefetcher's work shows as preemption, which is not the model's cost.
    const Ns own = prefetched && step.os ? std::min(rest, step.os->cpu_ns) : rest;
    times.push_back(static_cast<double>(step.os && step.os->blocked_ns == 0 ? own : rest));
  }
  return stats::median(times) / static_cast<double>(result.calls_per_sample);
}

}  // namespace

std::string_view pipeline_name(bool cached, bool prefetched) {
  return pipeline_names[(cached ? 1 : 0) + (prefetched ? 2 : 0)];
}

std::string describe(const CacheFill& fill) {
  const std::string size = format_bytes(static_cast<double>(fill.bytes));
  if (!fill.fits) return fmt::format("the data does not fit in its cap of {}, so it is off", size);
  std::string text = fmt::format("filled before measuring ({} in {})", size,
                                 format_duration(static_cast<double>(fill.time_ns)));
  if (fill.step_ns) text += "; a step in the filling epoch takes " + format_duration(*fill.step_ns);
  return text;
}

void predict_pipelines(InputProfile profile, std::int64_t model_threads, Result& result) {
  if (result.steps.empty() || !result.machine) return;
  const bool is_cached = profile.pipeline.starts_with("cache");
  const bool can_cache = !profile.cache_fill || profile.cache_fill->fits;
  const double model = model_ns(result, profile.pipeline.ends_with("prefetch"));
  const double cpus = usable_cpus(*result.machine);
  const double model_cpus = std::min(static_cast<double>(model_threads), cpus);

  double dearest = 0;
  double cacheable = 0;
  double remaining = 0;
  for (const InputStage& stage : profile.stages) {
    (stage.cacheable ? cacheable : remaining) += stage.step_ns;
    if ((is_cached && can_cache && stage.cacheable) || stage.step_ns < dearest) continue;
    dearest = stage.step_ns;
    profile.limiting_stage = stage.name;
  }

  auto& predicted = result.predicted_step_ns;
  for (const bool cached : {false, true}) {
    const double input = remaining + (cached && can_cache ? 0 : cacheable);
    predicted[std::string{pipeline_name(cached, false)}] = model + input;
    // Side by side, the slower of the two sets the pace, unless there are too few CPUs for both.
    predicted[std::string{pipeline_name(cached, true)}] =
        std::max({model, input, (model * model_cpus + input) / std::max(cpus, model_cpus)});
  }

  const double good_enough = predicted["cache+prefetch"] * (1 + moderately_input_bound);
  const auto is_good = [&](std::string_view name) {
    return predicted[std::string{name}] <= good_enough;
  };
  profile.best_pipeline = is_good(profile.pipeline)
                              ? profile.pipeline
                              : std::string{*std::ranges::find_if(pipeline_names, is_good)};
  result.input = std::move(profile);
}

}  // namespace stepbench
