#include "stepbench/ledger/figures/saved_sides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "stepbench/ledger/figures/judge.hpp"
#include "stepbench/stats/between_runs.hpp"
#include "stepbench/stats/distributions.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

double normal_reach(double confidence) { return stats::t_quantile(0.5 + confidence / 2, 1e9); }

// The standard deviation of the logarithm of a side's median, were it measured again.
double deviation_of(const Result& result) {
  const auto& interval = result.stats.median_ci_ns;
  const double own = interval && interval->low > 0
                         ? std::log(interval->high / interval->low) / 2 / normal_reach(0.95)
                         : 0;
  if (interval && result.stats.ci_scope == "processes") return own;
  return std::hypot(own, stats::run_to_run_deviation(result.samples_ns));
}

// Copies the notes of an imported side, such as the unit that its reader assumed.
void pass_on_notes(const std::string& side, const Result& arm, Result& result) {
  if (arm.kind != "stats" && arm.kind != "analyze") return;
  for (const std::string& note : arm.notes) {
    note_once(fmt::format("{}: {}", side, note), result);
  }
}

}  // namespace

Result figures_of_parts(SavedSides sides) {
  auto& [before, after] = sides;
  Result result;
  const bool single = before.size() == 1 && after.size() == 1;
  std::vector<std::string> unpaired;
  for (Result& old : before) {
    const auto partner = single ? after.begin() : std::ranges::find(after, old.name, &Result::name);
    if (partner == after.end()) {
      unpaired.push_back(old.name);
      continue;
    }
    result.arms.push_back(std::move(old));
    result.arms.push_back(std::move(*partner));
    after.erase(partner);
  }
  for (const Result& left : after) unpaired.push_back(left.name);
  if (result.arms.empty())
    throw InputError("the two sides have no benchmark in common: " + join(unpaired, ", "));
  if (!unpaired.empty()) result.notes.push_back("on one side only: " + join(unpaired, ", "));
  for (Result& arm : result.arms) {
    if (!(arm.stats.median_ns > 0) || arm.samples_ns.empty())
      throw InputError("'" + arm.name + "' has no times to compare");
    arm.trace.reset();
  }

  const double confidence = confidence_for(result.arms.size() / 2);
  for (std::int64_t i = 0; i < std::ssize(result.arms); i += 2) {
    Result& old = result.arms[i];
    Result& fresh = result.arms[i + 1];
    pass_on_notes("old", old, result);
    pass_on_notes("new", fresh, result);
    const double ratio = fresh.stats.median_ns / old.stats.median_ns;
    const double reach =
        std::exp(normal_reach(confidence) * std::hypot(deviation_of(old), deviation_of(fresh)));
    std::optional interval = stats::Interval{ratio / reach, ratio * reach};
    // A whole trace and one step cannot be compared.
    if (lacks_step_marks(old) != lacks_step_marks(fresh)) interval.reset();
    add_comparison({i, i + 1, ratio, interval, confidence, 1, {}, "median", "saved"}, 0.002,
                   result);
    old.name += old_side_suffix;
    fresh.name += new_side_suffix;
  }
  return result;
}

}  // namespace stepbench
