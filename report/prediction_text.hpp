#pragma once

// Predictions as text that every report shows alike.

#include <string>
#include <vector>

#include "stepbench/report/attribution_text.hpp"

namespace stepbench {

/// The first `most` of the result's predictions that gain something, or else of those that do not.
TextTable predictions_table(const Result& result, bool gaining, std::size_t most);

/// "1.42× as fast", "no gain" or "1.10× as slow".
std::string speedup_text(const Prediction& prediction);

/// "12.0 ms to 13.5 ms"
std::string range_text(const Prediction& prediction);

/// A sentence on what a finding's remedy is predicted to gain; "" if it has no prediction.
std::string gain_text(const Finding& finding);

/// The step that the predictions start from, and how well the replay met it.
std::vector<std::string> baseline_phrases(const Result& result);

}  // namespace stepbench
