#include <filesystem>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/gate.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/cli/progress_line.hpp"
#include "stepbench/cli/suite_file.hpp"
#include "stepbench/cli/vary.hpp"
#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/harness/suite/workload_suite.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

Result run_cases(const std::string& name, const std::vector<ConfiguredCase>& cases,
                 const Arguments& arguments, ProgressLine& progress) {
  auto options = read_options<RunOptions>(arguments);
  options.on_progress = progress.callback();
  std::vector<WorkloadCase> requests;
  for (const ConfiguredCase& each : cases) {
    const WorkloadRequest request = request_of(each.arguments);
    if (!is_python_workload(request.workload)) choose_workload(request);
    requests.push_back({each.about, {request}});
  }
  return run_suite(name, options, arguments.parsed("budget", parse_duration), requests);
}

Result compare_cases(const std::string& name, const std::vector<ConfiguredCase>& cases,
                     const Arguments& arguments, ProgressLine& progress) {
  auto options = read_options<CompareOptions>(arguments);
  options.run.on_progress = progress.callback();
  const Variation variation{arguments};
  if (variation.size() != 2) throw InputError("--vary: a suite compares two values");
  std::vector<WorkloadCase> requests;
  requests.reserve(cases.size());
  for (const ConfiguredCase& each : cases)
    requests.push_back({each.about, variation.arms_of(each.arguments, {run_command()})});
  Measurement whole = new_measurement("compare", name);
  whole.settings["vary"] = variation.text();
  return compare_suite(options, std::move(whole), {variation.sides()}, requests);
}

int measure_suite(const Arguments& given) {
  const std::vector<std::string> files = given.all("file");
  if (files.size() != 1) throw InputError("bench suite takes one config file that lists \"cases\"");
  if (given.has("workload")) throw InputError("--workload: a suite's file names its workloads");
  SuiteFile file = read_suite(files[0], suite_command().flags, {run_command(), latency_command()});
  Arguments& arguments = file.arguments;
  if (given.has("out")) arguments.erase("no-save");
  arguments.override_with(given);
  for (ConfiguredCase& each : file.cases) {
    for (const std::string& assignment : given.all("set")) {
      const std::string key = split_assignment(assignment, "--set").first;
      if (std::ranges::count(each.about.point, key, &GridValue::name) > 0)
        throw InputError("--set " + key + ": the grid of " + each.about.grid + " sets it already");
      each.arguments.add("set", assignment, "--set");
    }
  }
  const bool compares = arguments.has("vary");
  for (const std::string name : {"fail-if-slower", "build", "program"}) {
    if (!compares && given.has(name))
      throw InputError("--" + name + " needs two sides, as from --vary git=main,HEAD");
  }

  check_gate_flags(arguments);
  const InterruptGuard guard{Stops::any_request};
  Output output{arguments, "suite"};
  const auto measure = [&] {
    ProgressLine progress;
    const std::string name = std::filesystem::path{files[0]}.stem();
    return (compares ? compare_cases : run_cases)(name, file.cases, arguments, progress);
  };
  return deliver_checked(measure(), arguments, output);
}

}  // namespace

Command suite_command() {
  Flags flags = joined({{{"file", "FILE", "A config that lists \"cases\"", FlagKind::positional}},
                        vary_flags(),
                        flags_for<CompareOptions>()});
  for (const Flag& flag : joined({flags_for<RunOptions>(), workload_flags()})) {
    const bool fits =
        flag.kind < FlagKind::positional && flag.name != "config" && flag.name != "save-cupti";
    if (fits && std::ranges::count(flags, flag.name, &Flag::name) == 0) flags.push_back(flag);
  }
  return {"suite", "Run a list of workloads and grids, or compare it between two versions",
          joined({flags, gate_flags(), output_flags()}), measure_suite};
}

}  // namespace stepbench::cli
