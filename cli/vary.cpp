#include "stepbench/cli/vary.hpp"

#include <fmt/format.h>

#include "stepbench/cli/config_file.hpp"
#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/support/privacy/values.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {
namespace {

bool names_a_parameter(const std::string& key) {
  return key != "config" && key != "workload" && key != "program";
}

std::string shown_variation(const std::string& key, const std::vector<std::string>& values) {
  return names_a_parameter(key) ? privacy::public_assignment(key, values)
                                : key + "=" + join(values, ",");
}

}  // namespace

std::string variation_of(const Arguments& arguments) {
  const auto [key, list] = split_assignment(*arguments.text("vary"), "--vary");
  return shown_variation(key, split(list, ','));
}

std::vector<WorkloadRequest> arms_of(const Arguments& arguments,
                                     const std::vector<Command>& commands) {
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

  std::vector<WorkloadRequest> arms;
  for (const std::string& value : values) {
    Arguments own = key == "config" ? read_config(value, workload_flags(), commands) : Arguments{};
    own.override_with(arguments);
    if (key == "workload") own.add("workload", value, "--vary");
    if (names_a_parameter(key)) own.add("set", fmt::format("{}={}", key, value), "--vary");
    WorkloadRequest& arm = arms.emplace_back(request_of(own));
    arm.label = shown_variation(key, {value});
    if (key == "program") {
      arm.program = value;  // only that program knows its workloads
    } else if (!is_python_workload(arm.workload)) {
      choose_workload(arm);  // a Python file is run only where its arm runs
    }
  }
  return arms;
}

}  // namespace stepbench::cli
