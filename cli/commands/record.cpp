#include "stepbench/harness/analysis/record.hpp"

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/cli/run_flags.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

int record_arguments(const Arguments& arguments) {
  RecordOptions options{.command = arguments.all("command"),
                        .start_paused = arguments.flag("start-paused"),
                        .step_name = arguments.text("step").value_or("")};
  if (arguments.has("collect")) options.collect = analyses_asked_for(arguments);
  if (arguments.text("collect") == "all") {
    options.collect.erase(Analysis::hpc);
    options.collect.erase(Analysis::memory);
  }
  arguments.read("trace-cap", options.trace_cap_bytes, parse_bytes);
  Output output{arguments, "record"};
  const Result result = record_run(options);
  output.deliver(result);
  return static_cast<int>(std::get<std::int64_t>(result.settings.at("exit_status")));
}

}  // namespace

Command record_command() {
  const Flags flags{
      {"command", "-- COMMAND…", "The program to run, and its arguments", FlagKind::rest},
      {"start-paused", "", "Record nothing until the program calls ITT's resume"},
      {"step", "NAME", "Take the ranges of this name as the steps; a final * matches anything"},
      {"collect", "NAME[,…]", "hotspots (the default), threading, uarch, memory-access or all",
       FlagKind::repeated},
      {"trace-cap", "SIZE", "Memory for the ranges and their analysis (default 512MiB)"}};
  return {"record", "Profile any program, with its ITT tasks, NVTX ranges and CUDA work",
          joined({flags, output_flags()}), record_arguments};
}

}  // namespace stepbench::cli
