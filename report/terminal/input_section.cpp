#include <fmt/format.h>

#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/result/input_profile.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {

void input_section(Page& page, const Result& result) {
  if (!result.input) return;
  const InputProfile& input = *result.input;
  page.gap();
  if (row_share(result, Category::input) < moderately_input_bound && !page.detail()) {
    page.field("input", {"not input-bound", "no change of pipeline would gain anything"});
  } else {
    std::vector<std::string> stages;
    stages.reserve(input.stages.size());
    for (const InputStage& stage : input.stages) {
      if (!page.detail() && stages.size() >= 6 && !stage.waits) continue;
      stages.push_back(fmt::format("{} {}{}", stage.name, format_duration(stage.step_ns),
                                   stage.background ? " in the background" : ""));
    }
    page.field("input", stages);
  }

  std::vector<std::string> predictions;
  for (const std::string_view pipeline : pipeline_names) {
    const auto predicted = result.predicted_step_ns.find(std::string{pipeline});
    if (predicted == result.predicted_step_ns.end() || pipeline == input.pipeline) continue;
    predictions.push_back(fmt::format("{} {}", pipeline, format_duration(predicted->second)));
  }
  page.field("predicted", predictions);
  if (input.cache_fill) page.field("cache", {describe(*input.cache_fill)});
}

}  // namespace stepbench::terminal
