#include "stepbench/harness/workload_request.hpp"

#include <algorithm>
#include <utility>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/privacy/values.hpp"

namespace stepbench {

ChosenWorkload choose_workload(const WorkloadRequest& request) {
  const Unguarded unguarded;  // loading a Python file may take long
  WorkloadSpec spec = find_workload(request.workload, request.arguments);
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
  return {std::move(spec), std::move(parameters), request.arguments};
}

Settings ChosenWorkload::recorded() const {
  Settings values = parameters.values();
  if (!arguments.empty()) values[script_arguments_key] = privacy::public_arguments(arguments);
  return values;
}

void adopt_workload(const ChosenWorkload& chosen, RunOptions& options) {
  options.name = chosen.spec.name;
  options.parameters = chosen.recorded();
  options.optimized = chosen.spec.optimized;
}

}  // namespace stepbench
