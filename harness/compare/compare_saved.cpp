#include "stepbench/harness/compare/compare_saved.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "stepbench/findings/findings.hpp"
#include "stepbench/harness/compare/judge.hpp"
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

Settings conditions_of(const Machine& machine) {
  return {{"host", machine.host},           {"cpu", machine.cpu},
          {"cpus", machine.cpus},           {"kernel", machine.kernel},
          {"compiler", machine.compiler},   {"governor", machine.governor},
          {"optimized", machine.optimized}, {"cpu_quota", machine.cpu_quota.value_or(0)}};
}

void add_differences(const Settings& before, const Settings& after,
                     std::set<std::string>& differences) {
  for (const auto& [name, value] : before) {
    const std::string then = to_text(value);
    const std::string now = text_of(after, name);
    const bool unknown = then.empty() || now.empty();  // as in files of other tools
    if (then != now && (!unknown || name == "data")) {
      differences.insert(fmt::format("{} was '{}' and is '{}'", name, then, now));
    }
  }
}

bool lacks_step_marks(const Result& side) {
  return std::ranges::count(side.findings, "no_step_marks", &Finding::code) > 0;
}

// What the reader of another tool's file had to say, such as the unit that it assumed.
void pass_on_notes(const std::string& side, const Result& arm, Result& result) {
  if (arm.kind != "stats" && arm.kind != "analyze") return;
  for (const std::string& note : arm.notes) {
    const std::string line = fmt::format("{}: {}", side, note);
    if (std::ranges::count(result.notes, line) == 0) result.notes.push_back(line);
  }
}

void add_caveats(Result& result) {
  std::set<std::string> machines;
  std::set<std::string> settings;
  std::set<std::string> unsound;
  std::set<std::string> unmarked;
  for (std::size_t i = 0; i < result.arms.size(); i += 2) {
    const Result& before = result.arms[i];
    const Result& after = result.arms[i + 1];
    if (before.machine && after.machine) {
      add_differences(conditions_of(*before.machine), conditions_of(*after.machine), machines);
    }
    add_differences(before.settings, after.settings, settings);
    add_differences(before.parameters, after.parameters, settings);
    if (before.kind == "run")
      add_differences({{"workload", before.name}}, {{"workload", after.name}}, settings);
    for (const auto& [side, arm] : {std::pair{"old", &before}, std::pair{"new", &after}}) {
      pass_on_notes(side, *arm, result);
      if (lacks_step_marks(*arm)) unmarked.insert(arm->name);
      if (std::ranges::count(arm->findings, "damaged_trace", &Finding::code) > 0)
        unsound.insert(fmt::format("the {} trace has lost events", side));
      if (!arm->complete) unsound.insert(fmt::format("the {} run is incomplete", side));
      if (arm->warmup.steady == false)
        unsound.insert(fmt::format("the {} run was not steady", side));
    }
  }
  const double stake_ns = result.arms.front().stats.median_ns;
  const auto add = [&](const char* code, const char* what, const std::set<std::string>& list,
                       const char* remedy) {
    if (list.empty()) return;
    result.findings.push_back({code,
                               fmt::format("{}: {}.", what, join({list.begin(), list.end()}, "; ")),
                               remedy, stake_ns});
  };
  add("machines_differ", "The machines differ", machines, "Measure both sides on one machine.");
  add("settings_differ", "The settings differ", settings,
      "Unless that is the change under test, measure both sides alike.");
  add("no_step_marks", "With no step marks, a whole trace counts as one step", unmarked,
      "Name the range that is a step with --step.");
  add("unsound_side", "The figures are in doubt", unsound, "Measure that side again.");
}

}  // namespace

Result compare_saved(std::vector<Result> before, std::vector<Result> after) {
  Result result = new_result("compare", "old against new");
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
  add_caveats(result);

  const double confidence = confidence_for(result.arms.size() / 2);
  for (std::int64_t i = 0; i < std::ssize(result.arms); i += 2) {
    Result& old = result.arms[i];
    Result& fresh = result.arms[i + 1];
    const double ratio = fresh.stats.median_ns / old.stats.median_ns;
    const double reach =
        std::exp(normal_reach(confidence) * std::hypot(deviation_of(old), deviation_of(fresh)));
    std::optional interval = stats::Interval{ratio / reach, ratio * reach};
    if (lacks_step_marks(old) != lacks_step_marks(fresh)) interval.reset();  // not like with like
    add_comparison({i, i + 1, ratio, interval, confidence, 1, {}, "median", "saved"}, 0.002,
                   result);
    old.name += " (old)";
    fresh.name += " (new)";
  }
  add_findings(result);
  return result;
}

}  // namespace stepbench
