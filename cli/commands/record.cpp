#include "stepbench/harness/analysis/record.hpp"

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/harness/analysis/analysis_option_list.hpp"

namespace stepbench::cli {
namespace {

int record_arguments(const Arguments& arguments) {
  auto options = read_options<RecordOptions>(arguments);
  options.command = arguments.all("command");
  Output output{arguments, "record"};
  const RecordedRun recorded = record_run(options);
  output.deliver(recorded.result);
  return recorded.exit_status;
}

}  // namespace

Command record_command() {
  const Flags flags{
      {"command", "-- COMMAND…", "The program to run, and its arguments", FlagKind::rest}};
  return {"record",
          "Profile any program, with its Python ops, ITT tasks, NVTX ranges and CUDA work",
          joined({flags, flags_for<RecordOptions>(), output_flags()}), record_arguments};
}

}  // namespace stepbench::cli
