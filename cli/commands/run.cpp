#include "stepbench/harness/run/run.hpp"

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/gpu_flags.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/cli/processes/fresh_processes.hpp"
#include "stepbench/cli/progress_line.hpp"
#include "stepbench/cli/run_flags.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench::cli {
namespace {

Result measure(const Arguments& arguments, const ChosenWorkload& chosen, RunOptions options,
               RunFolder* folder) {
  ProgressLine progress;
  options.on_progress = progress.callback();
  const auto here = [&] {
    const auto workload = chosen.spec.make(chosen.parameters);
    RunOptions own = options;
    if (folder != nullptr) stream_scalars(own, *workload, folder->scalars());
    return run(own, *workload);
  };
  return run_in_processes(arguments, here, options.on_progress);
}

int run_workload(const Arguments& arguments) {
  const ChosenWorkload chosen = choose_workload(arguments);
  const RunOptions options = run_options(arguments, chosen);
  const InterruptGuard guard;  // until the result is saved
  Output output{arguments, options.name};
  if (arguments.flag("cold-start")) return output.deliver(cold_start(arguments, chosen, options));
  return output.deliver(measure(arguments, chosen, options, output.folder()));
}

}  // namespace

Command run_command() {
  return {"run", "Measure a workload's step, and show where its time goes",
          joined({workload_flags(),
                  run_flags(),
                  gpu_capture_flags(),
                  {{"processes", "N",
                    "Repeat in N fresh processes, for an interval that should reproduce"},
                   {"spread", "TIME", "Over which they start (default 2s for each, up to 20s)"}},
                  output_flags()}),
          run_workload};
}

}  // namespace stepbench::cli
