#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/option_flags.hpp"
#include "stepbench/cli/output.hpp"
#include "stepbench/cli/progress_line.hpp"
#include "stepbench/cli/workload_flags.hpp"
#include "stepbench/harness/latency/latency_option_list.hpp"
#include "stepbench/harness/latency/measure_latency.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/privacy/values.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {
namespace {

// --model, --shape and --input set parameters of the `onnx` workload. Any other workload gets
// mode=predict, batch=1 and pipeline=cache where it has those, unless the user sets them.
Arguments with_defaults(const Arguments& given) {
  if (given.has("model") == given.has("workload"))
    throw InputError("bench latency takes either --workload NAME or --model FILE.onnx");
  if (given.all("slo").size() > 1) throw InputError("--slo is given twice, and a run checks one");
  Arguments arguments;
  const auto set = [&](const std::string& name, const std::string& value) {
    arguments.add("set", name + "=" + value, "--" + name);
  };
  if (const auto model = given.text("model")) {
    arguments.add("workload", "onnx", "--model");
    set("model", *model);
  } else {
    const std::vector<Parameter> parameters =
        find_workload(*given.text("workload"), given.all("arguments")).parameters;
    const auto offers = [&](const char* name, const char* choice) {
      const auto found = std::ranges::find(parameters, name, &Parameter::name);
      return found != parameters.end() &&
             (choice == nullptr || std::ranges::count(found->choices, choice) > 0);
    };
    if (offers("mode", "predict")) set("mode", "predict");
    if (offers("mode", "predict") && offers("batch", nullptr)) set("batch", "1");
    if (offers("pipeline", "cache")) set("pipeline", "cache");
  }
  for (const char* list : {"shape", "input"}) {
    if (given.has(list)) set(list, join(given.all(list), ";"));
  }
  arguments.override_with(given);
  return arguments;
}

MakeWorkload maker(const ChosenWorkload& chosen) {
  return [chosen] { return chosen.make(); };
}

// Every combination of the values of --sweep.
std::vector<SweepSetting> settings_to_sweep(const Arguments& arguments) {
  std::vector<std::vector<std::string>> combinations{{}};
  for (const std::string& axis : arguments.all("sweep")) {
    const auto [key, values] = split_assignment(axis, "--sweep");
    std::vector<std::vector<std::string>> longer;
    for (const auto& combination : combinations) {
      for (const std::string& value : split(values, ','))
        longer.emplace_back(combination).push_back(fmt::format("{}={}", key, value));
    }
    if (longer.size() > 256) throw InputError("a sweep may have up to 256 settings");
    combinations = std::move(longer);
  }
  std::vector<SweepSetting> settings;
  for (const auto& combination : combinations) {
    Arguments own = arguments;
    for (const std::string& assignment : combination) own.add("set", assignment, "--sweep");
    const ChosenWorkload chosen = choose_workload(request_of(own));
    std::vector<std::string> shown;
    for (const std::string& assignment : combination) {
      const auto [key, value] = split_assignment(assignment, "--sweep");
      shown.push_back(privacy::public_assignment(key, {value}));
    }
    settings.push_back({join(shown, " "), chosen.recorded(), maker(chosen)});
  }
  return settings;
}

Result measure(LatencyOptions options, const Arguments& arguments, const ChosenWorkload& chosen) {
  ProgressLine progress;
  options.run.on_progress = progress.callback();
  return arguments.has("sweep") ? sweep_latency(options, settings_to_sweep(arguments))
                                : measure_latency(options, maker(chosen));
}

int measure_queries(const Arguments& given) {
  const Arguments arguments = with_defaults(given);
  const ChosenWorkload chosen = choose_workload(request_of(arguments));
  auto options = read_options<LatencyOptions>(arguments);
  adopt_workload(chosen, options.run);
  validate(options);

  const InterruptGuard guard{Stops::any_request};
  Output output{arguments, options.run.name};
  options.run.journal = output.journal();
  const Result result = measure(options, arguments, chosen);
  const int status = output.deliver(result);
  if (status != exit_done || all_met(all_slos(*result.latency))) return status;
  std::cerr << "bench: the SLO is missed\n";
  return exit_gate_failed;
}

}  // namespace

Command latency_command() {
  return {"latency", "Measure how fast a model answers, and how much load it can take",
          joined({{{"model", "FILE.onnx", "A model to run on ONNX Runtime, in place of --workload"},
                   {"shape", "KEY=1x128",
                    "The shape of one of its inputs, or the size of a named dimension",
                    FlagKind::repeated},
                   {"input", "KEY=FILE.npy", "Real data for one of its inputs", FlagKind::repeated},
                   {"sweep", "KEY=A,B", "Measure each value of a parameter; may repeat",
                    FlagKind::repeated}},
                  workload_flags(),
                  flags_for<LatencyOptions>(),
                  output_flags()}),
          measure_queries};
}

}  // namespace stepbench::cli
