#include <fmt/format.h>

#include <optional>
#include <string>

#include "stepbench/result/result.hpp"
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

}  // namespace

std::optional<Finding> input_bound(const Result& result) {
  const double share = share_of(result.ledger_ns, Category::input);
  if (share < moderately_input_bound) return std::nullopt;
  const double input_ns = row_per_step_ns(result, Category::input);
  Finding finding{
      "input_bound",
      fmt::format("The step is {} input-bound: {} of it ({}) goes to getting the next batch.",
                  share >= highly_input_bound ? "highly" : "moderately", format_percent(share),
                  format_duration(input_ns)),
      "Cache the decoded examples, and prefetch batches on another thread.", input_ns};
  if (result.input) {
    finding.message += fmt::format(" The stage '{}' limits it.", result.input->limiting_stage);
    finding.remedy = pipeline_remedy(result);
  }
  return finding;
}

}  // namespace stepbench::rules
