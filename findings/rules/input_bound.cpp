#include <fmt/format.h>

#include <optional>
#include <string>

#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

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
  const double now = result.predicted_step_ns.at(input.pipeline);
  const double then = result.predicted_step_ns.at(input.best_pipeline);
  return fmt::format(
      "Use {}{}: expect {} a step, {:.2f}× as fast.{}",
      result.parameters.contains("pipeline") ? "--pipeline " : "", input.best_pipeline,
      format_duration(then), now / then,
      input.best_pipeline == "cache+prefetch" ? "" : " cache+prefetch would gain little more.");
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
  if (result.input) {
    finding.message += fmt::format(" The stage '{}' limits it.", result.input->limiting_stage);
    finding.remedy = pipeline_remedy(result);
  }
  return finding;
}

}  // namespace stepbench::rules
