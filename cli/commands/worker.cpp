// `bench worker`: what --processes and compare start in each fresh process. It is not for users.

#include "stepbench/harness/worker.hpp"
#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/option_flags.hpp"

namespace stepbench::cli {

Command worker_command() {
  return {"worker", "", flags_for<WorkerTask>(), [](const Arguments& arguments) {
            work_for_parent(read_options<WorkerTask>(arguments));
            return exit_done;
          }};
}

}  // namespace stepbench::cli
