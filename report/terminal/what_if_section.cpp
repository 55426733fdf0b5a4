#include <algorithm>

#include <utility>
#include "stepbench/report/prediction_text.hpp"
#include "stepbench/report/terminal/sections.hpp"
#include "stepbench/report/terminal/text_table.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::terminal {
namespace {

void show_prediction(Page& page, const Prediction& made, const std::vector<std::string>& shared) {
  page.gap();
  page.paragraph(made.change, Tone::strong);
  page.field("step",
             {format_duration(made.step_ns), speedup_text(made), "range " + range_text(made)},
             made.gains_nothing() ? Tone::plain : Tone::good);
  page.field("with", {made.subject});
  page.field("limit", {made.limit});
  const char* label = "assumes";
  for (const std::string& each : made.assumptions) {
    if (std::ranges::count(shared, each) == 0)
      page.field(std::exchange(label, ""), {each}, Tone::faint);
  }
  if (!made.proof.empty()) page.command("prove it", made.proof);
}

std::vector<std::string> shared_assumptions(const Result& result) {
  if (result.what_if.size() < 2) return {};
  std::vector<std::string> shared = result.what_if.front().assumptions;
  for (const Prediction& made : result.what_if)
    std::erase_if(shared, [&](const std::string& each) {
      return std::ranges::count(made.assumptions, each) == 0;
    });
  return shared;
}

}  // namespace

void what_if_section(Page& page, const Result& result) {
  show_table(page, predictions_table(result, true, page.detail() ? 20 : 3));
  if (page.detail()) show_table(page, predictions_table(result, false, 20));
  // A step that could not be replayed at all is common, and says nothing about the run.
  if (!page.detail() && !result.replay_error) return;
  for (const Refusal& refusal : result.refusals) {
    page.gap();
    page.field("what if", {"no prediction: " + refusal.reason});
  }
}

void predictions_section(Page& page, const Result& result) {
  page.gap();
  page.field("now", baseline_phrases(result));
  const std::vector<std::string> shared = shared_assumptions(result);
  if (page.detail()) {
    for (const Prediction& made : result.what_if) show_prediction(page, made, shared);
  } else {
    show_table(page, predictions_table(result, true, 20));
    show_table(page, predictions_table(result, false, 20));
  }
  page.gap();
  const char* label = "all assume";
  for (const std::string& each : shared) page.field(std::exchange(label, ""), {each}, Tone::faint);
  if (page.detail()) return;
  const auto provable = std::ranges::find_if(
      result.what_if, [](const Prediction& made) { return !made.proof.empty(); });
  if (provable != result.what_if.end()) page.command("prove it", provable->proof);
  page.gap();
  page.paragraph(
      result.what_if.empty()
          ? "None of the usual changes applies. Try one of your own, as in --change speed=NAME:2."
          : "--detail gives each change's limit and what it assumes.",
      Tone::faint);
}

}  // namespace stepbench::terminal
