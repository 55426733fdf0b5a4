#include "stepbench/cli/processes/arm_spec.hpp"

#include <fmt/format.h>

#include "stepbench/cli/config_file.hpp"
#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {

std::vector<ArmSpec> arms_of(const Arguments& arguments) {
  const std::vector<std::string> varied = arguments.all("vary");
  if (varied.size() != 1) {
    throw InputError(
        "a comparison needs one --vary KEY=A,B, or two saved results; to change several "
        "parameters at once, use --vary config=a.json,b.json");
  }
  const auto [key, list] = split_assignment(varied.front(), "--vary");
  const std::vector<std::string> values = split(list, ',');
  if (values.size() < 2 || values.size() > 26) {
    throw InputError(
        fmt::format("--vary {}: expected 2 to 26 values, as in {}=A,B", varied.front(), key));
  }

  std::vector<ArmSpec> arms;
  for (const std::string& value : values) {
    Arguments own = key == "config" ? read_config(value, workload_flags()) : Arguments{};
    own.override_with(arguments);
    if (key == "workload") own.add("workload", value, "--vary");
    if (key != "config" && key != "workload" && key != "program")
      own.add("set", fmt::format("{}={}", key, value), "--vary");
    if (!own.has("workload"))
      throw InputError("--workload is missing; bench list shows the choices");
    if (key != "program") choose_workload(own);  // another program knows its own workloads
    arms.push_back({fmt::format("{}={}", key, value), key == "program" ? value : "",
                    *own.text("workload"), assignments_of(own)});
  }
  return arms;
}

std::vector<std::string> arm_flags(const std::vector<ArmSpec>& arms) {
  std::vector<std::string> flags;
  for (std::size_t i = 0; i < arms.size(); ++i) {
    flags.push_back("--arm=" + arms[i].workload);
    for (const auto& [name, value] : arms[i].parameters)
      flags.push_back(fmt::format("--arm-set={}={}={}", i, name, value));
  }
  return flags;
}

std::vector<Arguments> arm_arguments(const Arguments& worker_arguments) {
  std::vector<Arguments> arms;
  for (const std::string& workload : worker_arguments.all("arm"))
    arms.emplace_back().add("workload", workload, "--workload");
  for (const std::string& text : worker_arguments.all("arm-set")) {
    const auto [arm, assignment] = split_assignment(text, "--arm-set");
    arms.at(parse_integer(arm)).add("set", assignment, "--set");
  }
  return arms;
}

}  // namespace stepbench::cli
