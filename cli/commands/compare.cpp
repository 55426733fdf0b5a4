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
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

Result measure_or_load(const Arguments& arguments) {
  const std::vector<std::string> sides = arguments.all("sides");
  if (sides.empty()) {
    for (const std::string name : {"step", "unit", "column", "row", "decimal"}) {
      if (arguments.has(name)) throw InputError("--" + name + " is for bench compare OLD NEW");
    }
    ProgressLine progress;
    auto options = read_options<CompareOptions>(arguments);
    options.run.on_progress = progress.callback();
    const std::vector<WorkloadRequest> arms =
        arms_of(arguments, {run_command(), compare_command(), latency_command()});
    return compare_in_processes(options, arms, {{"vary", *arguments.text("vary")}});
  }
  if (sides.size() != 2 || arguments.has("vary"))
    throw InputError("bench compare takes either OLD and NEW, or --vary KEY=A,B");
  if (arguments.text("statistic").value_or("median") == "mean")
    throw InputError("saved results are compared by their medians");
  const std::string step = arguments.text("step").value_or("");
  const auto timings = read_options<TimingsOptions>(arguments);
  return compare_saved(load_side(sides[0], step, timings), load_side(sides[1], step, timings));
}

int compare_sides(const Arguments& arguments) {
  const std::optional<double> limit = arguments.parsed("fail-if-slower", parse_fraction);
  const InterruptGuard guard;
  Output output{arguments, "compare"};
  const Result result = measure_or_load(arguments);
  const int status = output.deliver(result);
  if (status != exit_done || !limit) return status;
  const bool slower = slower_by_more_than(result, *limit);
  std::cerr << (slower ? "bench: " : "bench: not shown to be ") << "slower by more than "
            << format_percent(*limit) << '\n';
  return slower ? exit_gate_failed : exit_done;
}

}  // namespace

Command compare_command() {
  return {
      "compare", "Say whether a change made the step slower or faster, and where",
      joined({{{"sides", "OLD NEW", "Two saved results, traces, or files that bench stats reads",
                FlagKind::positional},
               {"vary", "KEY=A,B", "A parameter, or workload, config or program, and its values",
                FlagKind::repeated},
               {"fail-if-slower", "PERCENT",
                "Exit 3 if the whole interval is slower by more than this"},
               {"step", "NAME", "In two traces, take the host ranges of this name as the steps"}},
              flags_for<CompareOptions>(),
              flags_for<TimingsOptions>(),
              workload_flags(),
              output_flags()}),
      compare_sides};
}

}  // namespace stepbench::cli
