#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stepbench/ledger/prediction/pipeline.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// What a user wants predicted.
struct Question {
  std::vector<std::string> changes{};  ///< none: those that gain most
  prediction::Circumstances given{};
};

/// The last step of `finish`: predicts from the result's trace, or from those of its ranks, and
/// draws the findings, each with the gain of its remedy. Without a trace, the predictions that the
/// result has stay.
///
/// With a `question`, `what_if` holds its answers. An unknown name in it throws InputError.
void conclude(Result& result, const std::optional<Question>& question = {});

}  // namespace stepbench
