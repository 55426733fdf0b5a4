#include <utility>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/cli/progress_line.hpp"
#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/harness/run/run_in_processes.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench::cli {
namespace {

Result measure(const WorkloadRequest& request, const ChosenWorkload& chosen, RunOptions options,
               RunFolder* folder) {
  ProgressLine progress;
  options.on_progress = progress.callback();
  const auto run_here = [&](RunOptions own) {
    const auto workload = chosen.make();
    if (folder != nullptr) stream_scalars(own, *workload, folder->scalars());
    return run(own, *workload);
  };
  return run_in_processes(std::move(options), run_here, request);
}

int run_workload(const Arguments& arguments) {
  const WorkloadRequest request = request_of(arguments);
  const ChosenWorkload chosen = choose_workload(request);
  auto options = read_options<RunOptions>(arguments);
  adopt_workload(chosen, options);
  validate(options);
  const InterruptGuard guard{Stops::any_request};  // until the result is saved
  Output output{arguments, options.name};
  options.journal = output.journal();
  return output.deliver(measure(request, chosen, std::move(options), output.folder()));
}

}  // namespace

Command run_command() {
  return {"run", "Measure a workload's step, and show where its time goes",
          joined({workload_flags(), flags_for<RunOptions>(), output_flags()}), run_workload};
}

}  // namespace stepbench::cli
