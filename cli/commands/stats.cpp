#include <fmt/format.h>

#include <algorithm>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/harness/analysis/analysis_option_list.hpp"
#include "stepbench/harness/analysis/find_runs.hpp"
#include "stepbench/harness/analysis/series_result.hpp"
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {
namespace {

// `Series` is Timings or Result.
template <class Series>
Series take_named(std::vector<Series>& all, const std::string& wanted) {
  std::vector<std::string> names;
  for (Series& series : all) {
    names.push_back(series.name);
    if (wanted == series.name || wanted == std::to_string(names.size())) return std::move(series);
  }
  throw InputError(unknown_name("series", wanted, names));
}

// The first that has times, with notes on the others.
Timings take_first(std::vector<Timings>& all) {
  const auto timed =
      std::ranges::find_if(all, [](const Timings& series) { return !series.times_ns.empty(); });
  Timings& chosen = timed == all.end() ? all.front() : *timed;
  std::vector<std::string> names;
  for (const Timings& series : all) {
    names.push_back(series.name);
    if (&series != &chosen && !series.error.empty())
      chosen.notes.push_back(fmt::format("{} failed: {}", series.name, series.error));
  }
  if (all.size() > 1) {
    constexpr std::size_t most_listed = 20;
    if (names.size() > most_listed) {
      names.resize(most_listed);
      names.emplace_back("…");
    }
    chosen.notes.push_back(fmt::format("{} of {} series; choose with --series: {}",
                                       &chosen == all.data() ? "the first" : "one", all.size(),
                                       join(names, ", ")));
  }
  return std::move(chosen);
}

Result summary_of(const std::string& file, const Arguments& arguments) {
  const auto wanted = arguments.text("series");
  double precision = stats::default_precision;
  set_options(arguments, {warmup_precision_option(precision)});
  // An export is of the run as it was measured, so its warm-up is not judged a second time.
  if (auto run = arguments.flag("benchmark-json") ? load_run(file) : std::nullopt) {
    if (!wanted) return std::move(*run);
    std::vector<Result> benchmarks = benchmarks_in(std::move(*run));
    return take_named(benchmarks, *wanted);
  }
  std::vector<Timings> all = read_timings(file, read_options<TimingsOptions>(arguments));
  Timings series = wanted ? take_named(all, *wanted) : take_first(all);
  if (series.times_ns.empty())
    throw InputError(fmt::format("{} failed, and has no times: {}", series.name, series.error));
  return result_of(std::move(series), precision);
}

int summarise(const Arguments& arguments) {
  const std::vector<std::string> files = arguments.all("file");
  if (files.size() > 1) throw InputError("bench stats takes one file; for two, use bench compare");
  if (files.empty() && isatty(STDIN_FILENO) != 0)
    throw InputError("name a file of timings, or pipe them in");
  Output output{arguments, "stats"};
  // An incomplete result is the failure of the run that was read, not of this command.
  output.deliver(summary_of(files.empty() ? "-" : files.front(), arguments));
  return exit_done;
}

}  // namespace

Command stats_command() {
  double precision = stats::default_precision;
  return {
      "stats", "Judge the warm-up of anyone's timings, and summarise them",
      joined({{{"file", "FILE",
                "Numbers, a table, a log, or another benchmark tool's file; - is standard input",
                FlagKind::positional},
               {"series", "NAME|N", "Which of the file's benchmarks (default: the first)"}},
              flags_for<TimingsOptions>(),
              flags_for({warmup_precision_option(precision)}),
              output_flags()}),
      summarise};
}

}  // namespace stepbench::cli
