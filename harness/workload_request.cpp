#include "stepbench/harness/workload_request.hpp"

#include <algorithm>
#include <utility>

#include "stepbench/support/errors.hpp"

namespace stepbench {

ChosenWorkload choose_workload(const WorkloadRequest& request) {
  WorkloadSpec spec = find_workload(request.workload);
  Assignments assignments = request.parameters;
  if (assignments.contains("device") &&
      std::ranges::count(spec.parameters, "device", &Parameter::name) == 0) {
    if (assignments["device"] != "cpu") {
      throw InputError("--device " + assignments["device"] + ": " + request.workload +
                       " runs only on the cpu");
    }
    assignments.erase("device");
  }
  Parameters parameters{spec.parameters, assignments};
  return {std::move(spec), std::move(parameters)};
}

void adopt_workload(const ChosenWorkload& chosen, RunOptions& options) {
  options.name = chosen.spec.name;
  options.parameters = chosen.parameters.values();
  options.optimized = chosen.spec.optimized;
}

}  // namespace stepbench
