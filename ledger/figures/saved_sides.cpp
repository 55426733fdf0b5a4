#include "stepbench/ledger/figures/saved_sides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "stepbench/ledger/figures/judge.hpp"
#include "stepbench/ledger/figures/saved_ratio.hpp"
#include "stepbench/result/failure.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

Unpaired left_over(const Result& run, const char* side) {
  const std::string failure = failure_of(run);
  const bool timed = failure.empty() && run.stats.n > 0;
  return {run.name, side, timed ? std::optional{run.stats.median_ns} : std::nullopt, failure};
}

// Fills `arms` with old, new, old, new, ... in the old side's order, and `unpaired` with the rest.
void pair_up(SavedSides& sides, Result& result) {
  const bool single = !sides.by_name && sides.before.size() == 1 && sides.after.size() == 1;
  std::multimap<std::string, Result*> waiting;
  for (Result& fresh : sides.after) waiting.emplace(single ? "" : fresh.name, &fresh);
  for (Result& old : sides.before) {
    const std::string name = single ? "" : old.name;
    const auto partner = waiting.lower_bound(name);
    if (partner == waiting.end() || partner->first != name) {
      result.unpaired.push_back(left_over(old, "old"));
      continue;
    }
    result.arms.push_back(std::move(old));
    result.arms.push_back(std::move(*partner->second));
    waiting.erase(partner);
  }
  for (const auto& [name, fresh] : waiting) result.unpaired.push_back(left_over(*fresh, "new"));
}

void check_pairs(const Result& result) {
  if (result.arms.empty()) {
    std::vector<std::string> names;
    names.reserve(result.unpaired.size());
    for (const Unpaired& left : result.unpaired)
      names.push_back(fmt::format("{} ({})", left.name, left.side));
    throw InputError("the two sides have no benchmark in common: " + join(names, ", "));
  }
  for (const Result& arm : result.arms) {
    if (failure_of(arm).empty() && (!(arm.stats.median_ns > 0) || arm.samples_ns.empty()))
      throw InputError("'" + arm.name + "' has no times to compare");
  }
}

// Copies the notes of imported sides, such as the rows that a reader skipped.
void pass_on_notes(Result& result) {
  std::set<std::string> seen;
  for (std::size_t i = 0; i < result.arms.size(); ++i) {
    const Result& arm = result.arms[i];
    if (arm.kind != "stats" && arm.kind != "analyze") continue;
    for (const std::string& note : arm.notes) {
      std::string text = fmt::format("{}: {}", i % 2 == 0 ? "old" : "new", note);
      if (seen.insert(text).second) result.notes.push_back(std::move(text));
    }
  }
}

// The median is the steadier figure. The mean takes its place where it shows a change that the
// median misses, or rules out the one that the median shows.
bool mean_says_more(const SavedRatio& mean, const SavedRatio& median) {
  if (!mean.interval || !median.interval) return false;
  const auto& [low, high] = *mean.interval;
  const auto& [median_low, median_high] = *median.interval;
  if (median_low >= 0.99 && median_high <= 1.01) return low < 0.99 || high > 1.01;
  constexpr double margin = 1.02;  // where both say about the same, the median stays
  return !mean.interval->contains(median.value) || (low > 1 && low > median_low * margin) ||
         (high < 1 && high < median_high / margin);
}

// Steps that end before their device work does cannot show a change in that work.
std::string unseen_device_change(const Result& old, const Result& fresh) {
  const auto runs_ahead_of_marks = [](const Result& side) {
    return find_finding(side, "device_work_outside_steps") != nullptr;
  };
  if (!runs_ahead_of_marks(old) && !runs_ahead_of_marks(fresh)) return {};
  const auto launched_ns = [](const Result& side) {
    const auto& device = side.device_diagnosis;
    return device && device->launched
               ? per_step(side, static_cast<double>(device->launched->busy_ns))
               : 0;
  };
  const auto [less_ns, more_ns] = std::minmax({launched_ns(old), launched_ns(fresh)});
  if (more_ns <= 1.02 * less_ns) return {};
  return fmt::format("the step times leave out device work, which went from {} to {} a step; {}",
                     format_duration(launched_ns(old)), format_duration(launched_ns(fresh)),
                     runs_ahead_advice);
}

std::string obstacle_to(const Result& old, const Result& fresh, const Comparison& comparison) {
  if (lacks_step_marks(old) != lacks_step_marks(fresh))
    return "one side is a whole trace, and the other is a step";
  if (std::string change = unseen_device_change(old, fresh); !change.empty()) return change;
  const double probability =
      stats::statistic_named(comparison.statistic)->probability.value_or(0.5);
  if (probability == 0.5) return {};
  if (old.calls_per_sample > 1 || fresh.calls_per_sample > 1)
    return "the calls were timed in batches, which hide their percentiles";
  if (comparison.ratio_ci) return {};
  return fmt::format("{} needs {} samples on each side", comparison.statistic,
                     stats::samples_needed(100 * probability));
}

void add_pair(Comparison comparison, const MachineSwing& swing, Result& result) {
  const Result& old = result.arms[comparison.first];
  const Result& fresh = result.arms[comparison.second];
  const bool automatic = comparison.statistic == "auto";
  if (automatic) comparison.statistic = "median";
  for (const auto& [side, arm] : {std::pair{"new", &fresh}, {"old", &old}}) {
    const std::string failure = failure_of(*arm);
    if (failure.empty()) continue;
    comparison.ratio = comparison.mean_ratio = std::numeric_limits<double>::quiet_NaN();
    comparison.obstacle = fmt::format("the {} side failed: {}", side, failure);
    result.comparisons.push_back(std::move(comparison));
    return;
  }
  SavedRatio ratio = saved_ratio(old, fresh, *stats::statistic_named(comparison.statistic), swing,
                                 comparison.confidence);
  if (automatic) {
    const SavedRatio mean = saved_ratio(old, fresh, {}, swing, comparison.confidence);
    if (mean_says_more(mean, ratio)) {
      ratio = mean;
      comparison.statistic = "mean";
    }
  }
  comparison.ratio = ratio.value;
  comparison.ratio_ci = ratio.interval;
  comparison.obstacle = obstacle_to(old, fresh, comparison);
  if (!comparison.obstacle.empty()) comparison.ratio_ci.reset();
  add_comparison(std::move(comparison), 0.002, result);
}

}  // namespace

Result figures_of_parts(SavedSides sides) {
  if (sides.statistic != "auto" && !stats::statistic_named(sides.statistic))
    throw InputError(unknown_name("statistic", sides.statistic, {"auto", "median", "mean", "p99"}));
  Result result;
  pair_up(sides, result);
  check_pairs(result);
  pass_on_notes(result);
  for (Result& arm : result.arms) arm.trace.reset();

  const double confidence = confidence_for(result.arms.size() / 2);
  const MachineSwing swing = machine_swing(result.arms);
  for (std::int64_t i = 0; i < std::ssize(result.arms); i += 2) {
    add_pair({.first = i,
              .second = i + 1,
              .confidence = confidence,
              .statistic = sides.statistic,
              .design = "saved"},
             swing, result);
    result.arms[i].name += old_side_suffix;
    result.arms[i + 1].name += new_side_suffix;
  }
  return result;
}

}  // namespace stepbench
