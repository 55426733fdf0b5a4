#include "stepbench/harness/conclude.hpp"

#include <algorithm>

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/proof.hpp"
#include "stepbench/ledger/prediction/predict.hpp"
#include "stepbench/ledger/prediction/refused.hpp"
#include "stepbench/ledger/prediction/survey.hpp"

namespace stepbench {
namespace {

using prediction::Model;
using prediction::Refused;

// A replay takes about 400 bytes an event, which only `whatif` is asked to spend on a huge step.
constexpr std::size_t most_events_unasked = 300'000;
constexpr std::size_t most_events_asked = 5'000'000;

std::vector<prediction::Recording> recordings_of(const Result& result) {
  std::vector<prediction::Recording> recordings;
  for (const Result& rank : result.ranks) {
    if (rank.trace) recordings.push_back({&rank, rank.trace.get()});
  }
  if (recordings.size() > 1 && recordings.size() == result.ranks.size()) return recordings;
  if (!result.trace) return {};
  return {{&result, result.trace.get()}};
}

void predict_remedies(const Model& model, Result& result) {
  for (Finding& finding : result.findings) {
    if (finding.change.empty()) continue;
    const auto listed = std::ranges::find(result.what_if, finding.change, &Prediction::change);
    try {
      finding.prediction = listed != result.what_if.end()
                               ? *listed
                               : predict(model, prediction::parse_change(finding.change));
      finding.prediction->proof = proof_of(result, finding.change);
    } catch (const InputError&) {
      finding.prediction.reset();  // the finding keeps its own estimate of the time at stake
    }
  }
}

// A replay can add a cache or prefetching, but not take one away. So the other pipelines keep what
// the stages' times gave.
void predict_pipelines_again(const Model& model, Result& result) {
  if (!result.input || result.predicted_step_ns.empty()) return;
  const std::string& own = result.input->pipeline;
  for (auto& [name, step_ns] : result.predicted_step_ns) {
    if (name == own) step_ns = model.baseline_ns();
    if (name == own || (own != "naive" && name != "cache+prefetch")) continue;
    try {
      step_ns = predict_roughly(model, prediction::parse_change(name)).step_ns;
    } catch (const InputError&) {
      continue;  // as where the data does not fit in a cache
    }
  }
}

void answer(const Model& model, const std::vector<std::string>& changes, Result& result) {
  result.what_if.clear();
  for (const std::string& change : changes) {
    try {
      result.what_if.push_back(predict(model, prediction::parse_change(change)));
    } catch (const Refused& refused) {
      result.refusals.push_back({change, refused.what()});
    }
  }
}

}  // namespace

void conclude(Result& result, const std::optional<Question>& question) {
  const std::vector<prediction::Recording> recordings = recordings_of(result);
  if (recordings.empty() || result.steps.empty()) return draw_findings(result);

  result.what_if.clear();
  result.refusals.clear();
  result.baseline_ns = result.replay_error = std::nullopt;
  for (Finding& finding : result.findings) finding.prediction.reset();
  std::optional<Model> model;
  try {
    model.emplace(result, recordings, question.value_or(Question{}).given,
                  question ? most_events_asked : most_events_unasked);
    result.replay_error = model->replay_error();
    if (!model->failure().empty()) throw Refused(model->failure());
  } catch (const Refused& refused) {
    result.refusals.push_back({"", refused.what()});
    return draw_findings(result);
  }

  result.baseline_ns = model->baseline_ns();
  result.what_if = survey(*model);
  predict_pipelines_again(*model, result);
  draw_findings(result);
  predict_remedies(*model, result);
  draw_findings(result);
  if (question && !question->changes.empty()) answer(*model, question->changes, result);
  for (Prediction& each : result.what_if) each.proof = proof_of(result, each.change);
}

}  // namespace stepbench
