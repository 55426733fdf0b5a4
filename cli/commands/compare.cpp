#include <iostream>

#include "stepbench/cli/commands.hpp"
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
#include "stepbench/ledger/figures/judge.hpp"
#include "stepbench/ledger/figures/saved_sides.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

Result measure_arms(const Arguments& arguments, Journal* journal) {
  for (const std::string name :
       {"step", "rules", "unit", "column", "row", "decimal", "cumulative"}) {
    if (arguments.has(name)) throw InputError("--" + name + " is for bench compare OLD NEW");
  }
  ProgressLine progress;
  auto options = read_options<CompareOptions>(arguments);
  options.run.journal = journal;
  options.run.on_progress = progress.callback();
  const std::vector<WorkloadRequest> arms =
      arms_of(arguments, {run_command(), compare_command(), latency_command()});
  return compare_in_processes(options, arms, {{"vary", variation_of(arguments)}});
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

int apply_gate(const Result& result, double limit) {
  std::vector<std::string> failures = failed_sides(result);
  for (const Comparison& comparison : result.comparisons) {
    if (comparison.outputs == "nan") failures.push_back(comparison.outputs_detail);
    if (not_comparable(comparison)) failures.push_back(comparison.obstacle);
  }
  for (const std::string& failure : failures) std::cerr << "bench: " << printable(failure) << '\n';
  const bool slower = slower_by_more_than(result, limit);
  if (slower || failures.empty()) {
    std::cerr << (slower ? "bench: " : "bench: not shown to be ") << "slower by more than "
              << format_percent(limit) << '\n';
  }
  if (!result.unpaired.empty())
    std::cerr << "bench: on one side only, and so not compared: " << result.unpaired.size() << '\n';
  return slower || !failures.empty() ? exit_gate_failed : exit_done;
}

int compare_sides(const Arguments& arguments) {
  const std::optional<double> limit = arguments.parsed("fail-if-slower", parse_fraction);
  // Before the output's folder is made, since that may lie within a side.
  std::optional<SavedSides> saved = saved_sides_of(arguments);
  const InterruptGuard guard{Stops::any_request};
  Output output{arguments, "compare"};
  const Result result =
      saved ? compare_saved(std::move(*saved)) : measure_arms(arguments, output.journal());
  const int status = output.deliver(result);
  return status == exit_done && limit ? apply_gate(result, *limit) : status;
}

}  // namespace

Command compare_command() {
  return {
      "compare", "Say whether a change made the step slower or faster, and where",
      joined({{{"sides", "OLD NEW",
                "Two runs, folders of runs, traces, or files that bench stats reads",
                FlagKind::positional},
               {"vary", "KEY=A,B", "A parameter, or workload, config or program, and its values",
                FlagKind::repeated},
               {"fail-if-slower", "PERCENT",
                "Exit 3 if the whole interval is slower by more than this, or a side failed"},
               {"step", "NAME", "In two traces, take the host ranges of this name as the steps"},
               {"rules", "FILE", "In two traces, class events by your own rules first"}},
              flags_for<CompareOptions>(),
              flags_for<TimingsOptions>(),
              workload_flags(),
              output_flags()}),
      compare_sides};
}

}  // namespace stepbench::cli
