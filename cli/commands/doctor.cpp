#include "stepbench/harness/doctor/doctor.hpp"

#include <unistd.h>

#include <iostream>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/report/doctor_report.hpp"
#include "stepbench/workloads/mnist/cuda/cuda_model.hpp"

namespace stepbench::cli {
namespace {

int examine(const Arguments& arguments) {
  GpuOptions gpu;
  set_options(arguments, gpu_options(gpu));
  const std::filesystem::path& cupti = gpu.cupti;
  const cuda::Driver driver = cuda::probe_driver();
  std::vector<Check> checks = check_host();
  for (const auto& more :
       {check_cuda_files(cuda::this_process(), driver, cupti), check_cuda_tracing(driver, cupti)}) {
    checks.insert(checks.end(), more.begin(), more.end());
  }
  checks.push_back(mnist::check_cuda_module(driver));
  if (arguments.flag("json")) {
    write_json(checks, std::cout);
  } else {
    print(checks, std::cout, terminal_for(STDOUT_FILENO));
  }
  return healthy(checks) ? exit_done : exit_failed;
}

}  // namespace

Command doctor_command() {
  return {"doctor",
          "Check what can be measured on this machine, and say how to fix what cannot",
          {{"cupti", "FILE", "The libcupti to check, instead of searching for one"},
           {"json", "", "Print the checks as JSON"}},
          examine};
}

}  // namespace stepbench::cli
