#include <iostream>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/cli/processes/fresh_processes.hpp"
#include "stepbench/cli/progress_line.hpp"
#include "stepbench/cli/saved_side.hpp"
#include "stepbench/cli/timings_flags.hpp"
#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/harness/compare/compare_saved.hpp"
#include "stepbench/harness/compare/judge.hpp"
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
    return compare_in_processes(arms_of(arguments), arguments, progress.callback());
  }
  if (sides.size() != 2 || arguments.has("vary"))
    throw InputError("bench compare takes either OLD and NEW, or --vary KEY=A,B");
  if (arguments.text("statistic").value_or("median") == "mean")
    throw InputError("saved results are compared by their medians");
  return compare_saved(load_side(sides[0], arguments), load_side(sides[1], arguments));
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
      joined(
          {{{"sides", "OLD NEW", "Two saved results, traces, or files that bench stats reads",
             FlagKind::positional},
            {"vary", "KEY=A,B", "A parameter, or workload, config or program, and its values",
             FlagKind::repeated},
            {"budget", "TIME", "For the whole comparison (default 2s, or what ten processes take)"},
            {"warmup", "N|auto", "Calls of each arm in each process before measuring"},
            {"statistic", "auto|median|mean",
             "What the verdict goes by; auto is the mean for input pipelines"},
            {"cold-cache", "", "Evict the CPU's caches before each step, outside its time"},
            {"no-trace", "", "Only time the steps: no spans, counters or ledger"},
            {"fail-if-slower", "PERCENT",
             "Exit 3 if the whole interval is slower by more than this"},
            {"step", "NAME", "In two traces, take the host ranges of this name as the steps"}},
           timings_flags(),
           workload_flags(),
           output_flags()}),
      compare_sides};
}

}  // namespace stepbench::cli
