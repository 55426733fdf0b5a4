#include "stepbench/harness/analysis/whatif.hpp"

#include <unistd.h>

#include <iostream>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/cli/standard_streams.hpp"
#include "stepbench/harness/analysis/analysis_option_list.hpp"
#include "stepbench/report/terminal/terminal.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench::cli {
namespace {

int predict_changes(const Arguments& arguments) {
  const std::vector<std::string> words = arguments.all("source");
  if (words.empty())
    throw InputError("give a run folder or a trace: bench whatif RUN|TRACE [--change CHANGE]…");
  auto options = read_options<WhatIfOptions>(arguments);
  options.changes = arguments.all("change");
  const std::string format = format_of(arguments);

  // A question changes nothing, so it saves only where it is told to.
  std::optional<RunFolder> folder;
  if (const auto out = arguments.text("out"); out && !arguments.flag("no-save"))
    folder.emplace(*out, arguments.flag("overwrite"));
  options.analyze.keep_trace = folder.has_value();
  const Result result =
      whatif(std::vector<std::filesystem::path>{words.begin(), words.end()}, options);
  const std::string refusals = refusals_of(result);
  if (result.what_if.empty() && !refusals.empty()) throw InputError(refusals);

  if (folder) folder->save(result);
  if (format == "terminal") {
    Terminal terminal = terminal_for(STDOUT_FILENO);
    terminal.detail = arguments.flag("detail") || !options.changes.empty();
    print_predictions(result, std::cout, terminal);
    std::cout << std::flush;
  } else {
    print_result(result, format);
  }
  if (folder) tell("saved in " + folder->path().string());
  if (!refusals.empty()) throw InputError(refusals);
  return exit_done;
}

}  // namespace

Command whatif_command() {
  const Flags flags{
      {"source", "RUN|TRACE", "A run folder, a job's folder, or trace files", FlagKind::positional},
      {"change", "CHANGE",
       "remove=WHAT, speed=WHAT:FACTOR, save=WHAT:TIME, workers=N, prefetch, cache, no_sync, "
       "pinned, cuda_graph or no_straggler. "
       "A+B makes both changes (default: list those that gain most)",
       FlagKind::repeated}};
  Flags output = output_flags();
  std::erase_if(output, [](const Flag& flag) { return flag.name == "benchmark-json"; });
  output.front().help = "Also save the result, with its report, in this folder";
  return {"whatif", "Predict what a change would gain, from a saved run or a trace",
          joined({flags, flags_for<WhatIfOptions>(), output}), predict_changes};
}

}  // namespace stepbench::cli
