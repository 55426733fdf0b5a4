#include "stepbench/workloads/pipeline/outline.hpp"

#include <algorithm>

#include "stepbench/harness/run/run.hpp"
#include "stepbench/ledger/predict_pipelines.hpp"

namespace stepbench::data {
namespace {

// A stage's own time for each element that the pipeline gave.
double stage_ns(const Result& result, const std::string& name) {
  Ns self_ns = 0;

  for (const Op& op : result.ops) {
    if (op.category == Category::input && op.name == name) self_ns += op.self_ns;
  }

  return per_step(result, static_cast<double>(self_ns));
}

}  // namespace

void Outline::add(const std::string& name) {
  if (std::ranges::count(stages, name, &Stage::name) == 0)
    stages.push_back({name, !ordered && !fill_cache});
}

void Outline::add_cache(std::function<CacheFill()> fill) {
  for (Stage& stage : stages) stage.cacheable = true;
  fill_cache = std::move(fill);
  add("cache");
}

void diagnose(const Outline& outline, const std::function<void()>& pull_bare,
              std::optional<CacheFill> fill, std::int64_t model_threads, Result& result) {
  if (result.steps.empty()) return;
  const bool cached = static_cast<bool>(outline.fill_cache);
  std::optional<Result> bare;
  if (cached) {
    // Warm up and then measure, for about 30 ms each. The first elements allocate buffers that
    // later ones reuse.
    const auto steps =
        static_cast<std::int64_t>(std::clamp(30e6 / result.stats.median_ns, 8.0, 100.0));
    bare = run({.warmup = steps, .iters = steps}, pull_bare);
  }
  InputProfile profile{.pipeline = std::string{pipeline_name(cached, outline.prefetched)},
                       .cache_fill = fill};
  for (const Outline::Stage& stage : outline.stages) {
    const Result& source = bare && stage.cacheable ? *bare : result;
    const bool background = std::ranges::any_of(
        result.ops, [&](const Op& op) { return op.name == stage.name && op.background; });
    profile.stages.push_back(
        {stage.name, stage_ns(source, stage.name), stage.cacheable, background});
  }
  predict_pipelines(std::move(profile), model_threads, result);
}

}  // namespace stepbench::data
