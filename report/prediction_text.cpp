#include "stepbench/report/prediction_text.hpp"

#include <fmt/format.h>

#include <cmath>
#include "stepbench/support/units.hpp"

namespace stepbench {

std::string speedup_text(const Prediction& prediction) {
  if (prediction.speedup < 0.99) return fmt::format("{:.2f}× as slow", 1 / prediction.speedup);
  return prediction.gains_nothing() ? "no gain"
                                    : fmt::format("{:.2f}× as fast", prediction.speedup);
}

std::string range_text(const Prediction& prediction) {
  return format_duration(prediction.range_ns.low) + " to " +
         format_duration(prediction.range_ns.high);
}

TextTable predictions_table(const Result& result, bool gaining, std::size_t most) {
  TextTable table{
      gaining ? std::vector<std::string>{"what if", "step", "speed-up", "range", "then limited by"}
              : std::vector<std::string>{"gains nothing", "step", "looks like", "range",
                                         "still limited by"},
      3};
  for (const Prediction& each : result.what_if) {
    if (each.gains_nothing() == gaining || table.rows.size() == most) continue;
    table.rows.push_back(
        {each.change, format_duration(each.step_ns),
         gaining ? fmt::format("{:.2f}×", each.speedup) : format_duration(each.changed_ns),
         fmt::format("±{:.0f}%", 50 * (each.range_ns.high - each.range_ns.low) / each.step_ns),
         each.limit.substr(0, each.limit.find(", "))});
  }
  return table;
}

std::string gain_text(const Finding& finding) {
  if (!finding.prediction) return "";
  const Prediction& made = *finding.prediction;
  if (made.gains_nothing())
    return fmt::format("Predicted for {}: {}, since the limit is {}.", made.change,
                       speedup_text(made), made.limit);
  return fmt::format("Predicted for {}: {} less, {} ({} a step).", made.change,
                     format_duration(made.gain_ns), speedup_text(made), range_text(made));
}

std::vector<std::string> baseline_phrases(const Result& result) {
  if (!result.baseline_ns) return {};
  return {
      format_duration(*result.baseline_ns) + " a step",
      "replay error " + fmt::format("{:.1f}%", 100 * std::abs(result.replay_error.value_or(0)))};
}

}  // namespace stepbench
