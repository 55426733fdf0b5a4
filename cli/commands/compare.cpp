#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/gate.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/cli/progress_line.hpp"
#include "stepbench/cli/vary.hpp"
#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/harness/analysis/analysis_option_list.hpp"
#include "stepbench/harness/analysis/saved_side.hpp"
#include "stepbench/harness/compare/compare_in_processes.hpp"
#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/compare/compare_saved.hpp"
#include "stepbench/harness/suite/workload_suite.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

Result measure_arms(const Arguments& arguments, Output& output) {
  for (const std::string name :
       {"step", "rules", "unit", "column", "row", "decimal", "cumulative"}) {
    if (arguments.has(name)) throw InputError("--" + name + " is for bench compare OLD NEW");
  }
  ProgressLine progress;
  auto options = read_options<CompareOptions>(arguments);
  options.run.on_progress = progress.callback();
  if (arguments.text("vary").value_or("").starts_with("git="))
    request_of(arguments);  // before a long build
  const Variation variation{arguments};
  const std::vector<WorkloadRequest> arms =
      variation.arms_of(arguments, {run_command(), compare_command(), latency_command()});
  if (!variation.is_git() || arms.size() > 2) {
    options.run.journal = output.journal();
    Result result = compare_in_processes(options, arms, {{"vary", variation.text()}});
    for (std::size_t i = 0; variation.is_git() && i < result.arms.size(); ++i)
      result.arms[i].git = variation.sides()[i].git;
    result.name = variation.is_git() ? request_of(arguments).workload : result.name;
    return result;
  }
  // As a suite of one, so that the workload may be new, and a gate gets time until it is decided.
  const std::string name = request_of(arguments).workload;
  Measurement whole = new_measurement("compare", name);
  whole.settings["vary"] = variation.text();
  return compare_suite(options, std::move(whole),
                       {.sides = variation.sides(), .as_one_comparison = true}, {{{name}, arms}});
}

std::optional<SavedSides> saved_sides_of(const Arguments& arguments) {
  std::vector<std::string> sides = arguments.all("sides");
  if (!arguments.has("vary")) {  // there is no script, so "--" only ended the options
    for (const std::string& word : arguments.all("arguments")) sides.push_back(word);
  }
  if (sides.empty()) return std::nullopt;
  if (sides.size() != 2 || arguments.has("vary"))
    throw InputError("bench compare takes either OLD and NEW, or --vary KEY=A,B");
  const ReadOptions read{.step_name = arguments.text("step").value_or(""),
                         .rules_file = arguments.text("rules").value_or("")};
  SavedSides saved = load_sides(sides[0], sides[1], read, read_options<TimingsOptions>(arguments));
  saved.statistic = arguments.text("statistic").value_or("auto");
  return saved;
}

int compare_sides(const Arguments& arguments) {
  const std::optional<double> limit = arguments.parsed("fail-if-slower", parse_fraction);
  // Before the output's folder is made, since that may lie within a side.
  std::optional<SavedSides> saved = saved_sides_of(arguments);
  check_gate_flags(arguments);
  const InterruptGuard guard{Stops::any_request};
  Output output{arguments, "compare"};
  return deliver_checked(
      saved ? compare_saved(std::move(*saved), limit) : measure_arms(arguments, output), arguments,
      output);
}

}  // namespace

Command compare_command() {
  return {
      "compare", "Say whether a change made the step slower or faster, and where",
      joined({{{"sides", "OLD NEW",
                "Two runs, folders of runs, traces, or files that bench stats reads",
                FlagKind::positional},
               {"step", "NAME", "In two traces, take the host ranges of this name as the steps"},
               {"rules", "FILE", "In two traces, class events by your own rules first"}},
              vary_flags(),
              flags_for<CompareOptions>(),
              flags_for<TimingsOptions>(),
              workload_flags(),
              gate_flags(),
              output_flags()}),
      compare_sides};
}

}  // namespace stepbench::cli
