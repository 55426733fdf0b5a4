#include <algorithm>

#include "python_error.hpp"
#include "session.hpp"
#include "stepbench/cli/bench_main.hpp"
#include "stepbench/cli/run_flags.hpp"
#include "stepbench/harness/analysis/analyze.hpp"
#include "stepbench/harness/compare/compare.hpp"
#include "stepbench/harness/latency/measure_latency.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::python {
namespace {

// Options by their flags' names, as they would be typed: the command line's code checks them.
using Options = std::map<std::string, std::string>;

cli::Arguments arguments_of(const Options& options) {
  cli::Arguments arguments;
  for (const auto& [flag, value] : options) {
    std::string keyword = flag;
    std::ranges::replace(keyword, '-', '_');
    arguments.add(flag, value, keyword);
  }
  return arguments;
}

cli::ChosenWorkload chosen_workload(const nb::object& spec) {
  WorkloadSpec made = workload_spec(spec);
  Parameters parameters{made.parameters, {}};
  return {std::move(made), std::move(parameters)};
}

nb::object run_spec(const nb::object& spec, const Options& options) {
  const cli::ChosenWorkload chosen = chosen_workload(spec);
  const RunOptions checked = cli::run_options(arguments_of(options), chosen);
  Result result = run(checked, *chosen.spec.make(chosen.parameters));
  return deliver(std::move(result));
}

nb::object compare_specs(const std::vector<nb::object>& specs, const Options& options) {
  const cli::Arguments arguments = arguments_of(options);
  CompareOptions checked{.statistic = arguments.text("statistic").value_or("auto"),
                         .trace = !arguments.flag("no-trace")};
  arguments.read("budget", checked.budget, parse_duration);
  arguments.read("warmup", checked.warmup, cli::parse_count);
  std::vector<std::unique_ptr<Workload>> owned;
  std::vector<Workload*> arms;
  for (const nb::object& spec : specs) {
    const cli::ChosenWorkload chosen = chosen_workload(spec);
    checked.names.push_back(chosen.spec.name);
    arms.push_back(owned.emplace_back(chosen.spec.make(chosen.parameters)).get());
  }
  return deliver(compare(checked, arms));
}

// Where the steps may run on other threads, the caller must not sit on the GIL.
template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

nb::object measure_spec_latency(const nb::object& spec, const Options& options) {
  const cli::Arguments arguments = arguments_of(options);
  const cli::ChosenWorkload chosen = chosen_workload(spec);
  LatencyOptions checked{.scenario = arguments.text("scenario").value_or("auto"),
                         .run = cli::run_options(arguments, chosen)};
  arguments.read("rate", checked.rate, parse_number);
  arguments.read("concurrency", checked.concurrency, parse_integer);
  arguments.read("duration", checked.duration, parse_duration);
  arguments.read("slo", checked.slo, parse_slo);
  return deliver(without_gil([&] {
    return measure_latency(checked, [&] { return chosen.spec.make(chosen.parameters); });
  }));
}

nb::object analyze_paths(const std::vector<std::filesystem::path>& paths, const Options& options) {
  const cli::Arguments arguments = arguments_of(options);
  if (paths.empty()) throw InputError("give a trace file or a folder");
  AnalyzeOptions checked{.read = {.step_name = arguments.text("step").value_or("")}};
  arguments.read("wall", checked.wall, parse_duration);
  return deliver(without_gil([&] { return analyze(paths, checked); }));
}

int run_bench(const std::vector<nb::bytes>& words, const std::vector<nb::bytes>& own_command,
              const nb::object& load, const nb::object& show_exception) {
  std::vector<const char*> arguments{"bench"};
  for (const nb::bytes& word : words) arguments.push_back(word.c_str());
  std::vector<std::string> command;
  command.reserve(own_command.size());
  for (const nb::bytes& word : own_command) command.emplace_back(word.c_str());
  set_own_command(std::move(command));
  set_exception_observer(show_exception);
  set_python_loader([&](const std::string& name) {
    return in_python([&] { return workload_spec(load(nb::bytes{name.c_str()})); });
  });
  const auto work = [&] {
    return bench_main(static_cast<int>(arguments.size()), arguments.data());
  };
  const bool threaded = !words.empty() && std::string_view{words.front().c_str()} == "latency";
  const int status = threaded ? without_gil(work) : work();
  set_python_loader({});
  set_exception_observer({});
  return status;
}

}  // namespace

void bind_commands(nb::module_& module) {
  module.def("run", &run_spec);
  module.def("compare", &compare_specs);
  module.def("latency", &measure_spec_latency);
  module.def("analyze", &analyze_paths);
  module.def("bench_main", &run_bench);
}

}  // namespace stepbench::python
