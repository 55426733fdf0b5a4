#include <unistd.h>

#include <iostream>

#include "stepbench/cli/commands.hpp"
#include "stepbench/harness/registry.hpp"
#include "stepbench/report/workload_list.hpp"

namespace stepbench::cli {

Command list_command() {
  return {"list",
          "Show the workloads and their parameters",
          {{"json", "", "Print them as JSON"}},
          [](const Arguments& arguments) {
            if (arguments.flag("json")) {
              write_json(registered_workloads(), std::cout);
            } else {
              print(registered_workloads(), std::cout, terminal_for(STDOUT_FILENO));
            }
            return exit_done;
          }};
}

}  // namespace stepbench::cli
