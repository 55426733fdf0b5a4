#include "stepbench/ledger/predict_pipelines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/ledger/prediction/feed.hpp"
#include "stepbench/result/result.hpp"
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
    predicted[std::string{pipeline_name(cached, true)}] =
        prediction::feed_step({.parallel_ns = input, .cpu_ns = input}, {model, model * model_cpus},
                              cpus)
            .step_ns;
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
