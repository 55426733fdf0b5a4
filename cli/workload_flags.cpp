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
          {"config", "FILE|PRESET", "Read options from a JSON file; flags override it"},
          {"arguments", "… -- WORD…", "The arguments of a Python file that parses its own",
           FlagKind::after_dashes}};
}

WorkloadRequest request_of(const Arguments& arguments) {
  const auto name = arguments.text("workload");
  if (!name) throw InputError("--workload is missing; bench list shows the choices");
  WorkloadRequest request{.workload = *name, .arguments = arguments.all("arguments")};
  for (const std::string& text : arguments.all("set")) {
    auto [key, value] = split_assignment(text, "--set");
    request.parameters[key] = std::move(value);
  }
  return request;
}

}  // namespace stepbench::cli
