#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::rules {
namespace {

std::string pipeline_remedy(const Result& result) {
  const InputProfile& input = *result.input;
  if (input.cache_fill && !input.cache_fill->fits && input.best_pipeline == input.pipeline) {
    return "The data does not fit in the cache: raise its cap.";
  }
  if (input.best_pipeline == input.pipeline) {
    return fmt::format(
        "Caching or prefetching more would gain nothing on these CPUs. Make '{}' cheaper.",
        input.limiting_stage);
  }
  return fmt::format(
      "Use {}{}.{}", result.parameters.contains("pipeline") ? "--pipeline " : "",
      input.best_pipeline,
      input.best_pipeline == "cache+prefetch" ? "" : " cache+prefetch would gain little more.");
}

double stage_ns(const InputProfile& input, std::string_view name) {
  const auto stage = std::ranges::find(input.stages, name, &InputStage::name);
  return stage == input.stages.end() ? 0 : stage->step_ns;
}

std::string loader_remedy(const Result& result) {
  using namespace conventions;
  const InputProfile& input = *result.input;
  const std::string cheaper =
      fmt::format("make {} cheaper",
                  input.limiting_stage.empty() ? "the dataset" : "'" + input.limiting_stage + "'");
  if (input.workers == 0)
    return fmt::format(
        "The DataLoader has no workers: set num_workers=2 or more, so that it loads while the step "
        "runs, or {}.",
        cheaper);
  const double restart_ns =
      stage_ns(input, start_workers) + stage_ns(input, first_batch) + stage_ns(input, stop_workers);
  if (stage_ns(input, start_workers) > 0 &&
      restart_ns > 0.3 * row_per_step_ns(result, Category::input))
    return fmt::format(
        "The workers start again for each epoch, which costs {} a step: set "
        "persistent_workers=True.",
        format_duration(restart_ns));
  double workers_ns = 0;
  for (const InputStage& stage : input.stages) workers_ns += stage.background ? stage.step_ns : 0;
  if (workers_ns > 0 && workers_ns < 0.25 * work_step_ns(result))
    return "The workers are mostly idle, so the time goes to handing batches over from their "
           "processes. Use larger batches, or num_workers=0.";
  if (input.workers && result.machine && *input.workers >= result.machine->cpus)
    return fmt::format("There is a worker for each CPU already, so {}.", cheaper);
  return fmt::format("Raise the DataLoader's num_workers{}, or {}.",
                     input.workers ? fmt::format(" from {}", *input.workers) : "", cheaper);
}

std::string tf_data_remedy(const InputProfile& input) {
  const std::string& stage = input.limiting_stage;
  if (stage.starts_with("Map") && !stage.starts_with("MapAndBatch"))
    return "Give that map num_parallel_calls=tf.data.AUTOTUNE, cache() what it makes, and end with "
           "prefetch(tf.data.AUTOTUNE).";
  return "Put cache() after the stages whose result never changes, and end with "
         "prefetch(tf.data.AUTOTUNE).";
}

// The time per step that getting batches takes between the steps, if it is a regular cost.
double input_between_steps_ns(const Result& result) {
  const auto& between = result.between_steps;
  if (!between || between->mostly_one_stretch()) return 0;
  return between->per_step_ns() * share_of(between->ledger_ns, Category::input);
}

}  // namespace

std::optional<Finding> input_bound(const Result& result) {
  double share = row_share(result, Category::input);
  double input_ns = row_per_step_ns(result, Category::input);
  const double between_ns = input_between_steps_ns(result);
  const bool in_loop = between_ns > input_ns / 10;
  if (in_loop) {
    input_ns += between_ns;
    share = input_ns / (work_step_ns(result) + result.between_steps->per_step_ns());
  }
  if (share < moderately_input_bound) return std::nullopt;
  Finding finding{
      "input_bound",
      fmt::format("The {} is {} input-bound: {} of it ({}) goes to getting the next batch.",
                  in_loop ? "loop" : "step", share >= highly_input_bound ? "highly" : "moderately",
                  format_percent(share), format_duration(input_ns)),
      "Cache the decoded examples, and prefetch batches on another thread.", input_ns};
  if (in_loop)
    finding.message +=
        fmt::format(" {} of that lies between the steps.", format_duration(between_ns));
  if (!result.input) return finding;
  const InputProfile& input = *result.input;
  if (!input.limiting_stage.empty())
    finding.message += fmt::format(" The stage '{}' limits it.", input.limiting_stage);
  if (input.pipeline == "DataLoader") finding.remedy = loader_remedy(result);
  if (input.pipeline == "tf.data") finding.remedy = tf_data_remedy(input);
  if (!result.predicted_step_ns.empty()) finding.remedy = pipeline_remedy(result);
  return finding;
}

}  // namespace stepbench::rules
