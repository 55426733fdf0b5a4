#include "stepbench/cli/workload_flags.hpp"

#include <algorithm>

namespace stepbench::cli {

Flags workload_flags() {
  constexpr FlagKind parameter = FlagKind::parameter;
  return {{"workload", "NAME", "What to measure; bench list shows the choices"},
          {"set", "KEY=VALUE", "Set a parameter of the workload; may repeat", FlagKind::repeated},
          {"mode", "train|predict", "Short for --set mode=...", parameter},
          {"batch", "N", "Short for --set batch=...", parameter},
          {"pipeline", "P", "Short for --set pipeline=...", parameter},
          {"threads", "N", "Short for --set threads=...", parameter},
          {"data", "DIR", "Short for --set data=...", parameter},
          {"device", "cpu|cuda", "Where the workload runs", parameter},
          {"config", "FILE|PRESET", "Read options from a JSON file; flags override it"}};
}

Assignments assignments_of(const Arguments& arguments) {
  Assignments assignments;
  for (const std::string& text : arguments.all("set")) {
    auto [name, value] = split_assignment(text, "--set");
    assignments[name] = std::move(value);
  }
  return assignments;
}

ChosenWorkload choose_workload(const Arguments& arguments) {
  const auto name = arguments.text("workload");
  if (!name) throw InputError("--workload is missing; bench list shows the choices");
  WorkloadSpec spec = find_workload(*name);
  Assignments assignments = assignments_of(arguments);
  if (assignments.contains("device") &&
      std::ranges::count(spec.parameters, "device", &Parameter::name) == 0) {
    if (assignments["device"] != "cpu") {
      throw InputError("--device " + assignments["device"] + ": " + *name +
                       " runs only on the cpu");
    }
    assignments.erase("device");
  }
  Parameters parameters{spec.parameters, assignments};
  return {std::move(spec), std::move(parameters)};
}

}  // namespace stepbench::cli
