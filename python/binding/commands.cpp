#include <algorithm>

#include "commands.hpp"
#include "keywords.hpp"
#include "python_error.hpp"
#include "session.hpp"
#include "stepbench/cli/bench_main.hpp"
#include "stepbench/harness/analysis/analysis_option_list.hpp"
#include "stepbench/harness/analysis/analyze.hpp"
#include "stepbench/harness/compare/compare.hpp"
#include "stepbench/harness/compare/compare_in_processes.hpp"
#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/latency/latency_option_list.hpp"
#include "stepbench/harness/latency/measure_latency.hpp"
#include "stepbench/harness/loop/loop_option_list.hpp"
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/harness/processes/own_command.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/harness/run/run_in_processes.hpp"

namespace stepbench::python {
namespace {

// Python notices Ctrl-C only when it is asked to.
void notice_ctrl_c(const Progress& /*progress*/) {
  in_python([] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error{};
  });
}

// While it exists, `load` turns FILE.py:FUNCTION and its script's arguments into a
// stepbench._loader.Spec.
class LoaderScope {
 public:
  explicit LoaderScope(nb::handle load) {
    set_python_loader([load](const std::string& name, const std::vector<std::string>& arguments) {
      return in_python([&] {
        nb::list words;
        for (const std::string& word : arguments) words.append(nb::bytes{word.c_str()});
        return workload_spec(load(nb::bytes{name.c_str()}, words));
      });
    });
  }
  LoaderScope(const LoaderScope&) = delete;
  LoaderScope& operator=(const LoaderScope&) = delete;
  ~LoaderScope() { set_python_loader({}); }
};

// `fresh()` is called only if more processes are asked for. It gives the command that starts one,
// and the name under which that loads the step.
nb::object run_spec(const nb::object& spec, const nb::dict& keywords, const nb::object& fresh) {
  const ChosenWorkload chosen = chosen_workload(spec);
  auto options = read_keywords<RunOptions>(keywords);
  adopt_workload(chosen, options);
  validate(options);
  WorkloadRequest request;
  if (options.processes > 1) {
    const auto [command, name] = nb::cast<std::pair<std::vector<nb::bytes>, std::string>>(fresh());
    start_afresh_with(command);
    request.workload = name;
    options.on_progress = notice_ctrl_c;
  }
  const auto run_here = [&](const RunOptions& own) {
    const HoldGil gil;
    return run(own, *chosen.make());
  };
  return deliver(without_gil([&] { return run_in_processes(options, run_here, request); }));
}

nb::object compare_specs(const std::vector<nb::object>& specs, const nb::dict& keywords) {
  auto options = read_keywords<CompareOptions>(keywords);
  std::vector<std::unique_ptr<Workload>> owned;
  std::vector<Workload*> arms;
  for (const nb::object& spec : specs) {
    const ChosenWorkload chosen = chosen_workload(spec);
    options.names.push_back(chosen.spec.name);
    arms.push_back(owned.emplace_back(chosen.make()).get());
  }
  return deliver(compare(options, arms));
}

nb::object compare_files(const std::vector<std::pair<std::string, nb::bytes>>& arms,
                         const nb::dict& keywords, const std::vector<nb::bytes>& own_command,
                         const nb::object& load) {
  auto options = read_keywords<CompareOptions>(keywords);
  options.run.on_progress = notice_ctrl_c;
  std::vector<WorkloadRequest> requests;
  requests.reserve(arms.size());
  for (const auto& [label, name] : arms)
    requests.push_back({.workload = name.c_str(), .label = label});
  start_afresh_with(own_command);
  const LoaderScope loader{load};
  return deliver(compare_in_processes(options, requests));
}

nb::object measure_spec_latency(const nb::object& spec, const nb::dict& keywords) {
  const ChosenWorkload chosen = chosen_workload(spec);
  auto options = read_keywords<LatencyOptions>(keywords);
  adopt_workload(chosen, options.run);
  return deliver(
      without_gil([&] { return measure_latency(options, [&] { return chosen.make(); }); }));
}

nb::object analyze_paths(const std::vector<std::filesystem::path>& paths,
                         const nb::dict& keywords) {
  const auto options = read_keywords<AnalyzeOptions>(keywords);
  return deliver(without_gil([&] { return analyze(paths, options); }));
}

template <class Source>
nb::object predict_from(Source source, std::vector<std::string> changes, const nb::dict& keywords) {
  auto options = read_keywords<WhatIfOptions>(keywords);
  options.changes = std::move(changes);
  Result result = without_gil([&] { return whatif(std::move(source), options); });
  if (!result.refusals.empty()) throw InputError(refusals_of(result));
  return nb::cast(std::move(result));
}

template <class Struct>
nb::list keywords_of() {
  Struct options;
  return describe_keywords(options_of(options));
}

int run_bench(const std::vector<nb::bytes>& words, const std::vector<nb::bytes>& own_command,
              const nb::object& load, const nb::object& show_exception) {
  std::vector<const char*> arguments{"bench"};
  for (const nb::bytes& word : words) arguments.push_back(word.c_str());
  start_afresh_with(own_command);
  set_exception_observer(show_exception);
  const LoaderScope loader{load};
  const auto work = [&] {
    return bench_main(static_cast<int>(arguments.size()), arguments.data());
  };
  const bool threaded = !words.empty() && std::string_view{words.front().c_str()} == "latency";
  const int status = threaded ? without_gil(work) : work();
  set_exception_observer({});
  return status;
}

}  // namespace

ChosenWorkload chosen_workload(const nb::object& spec) {
  WorkloadSpec made = workload_spec(spec);
  Parameters parameters{made.parameters, {}};
  return {std::move(made), std::move(parameters)};
}

void start_afresh_with(const std::vector<nb::bytes>& words) {
  std::vector<std::string> command;
  command.reserve(words.size());
  for (const nb::bytes& word : words) command.emplace_back(word.c_str());
  set_own_command(std::move(command));
}

void bind_commands(nb::module_& module) {
  module.def("run", &run_spec);
  module.def("compare", &compare_specs);
  module.def("compare_files", &compare_files);
  module.def("latency", &measure_spec_latency);
  module.def("analyze", &analyze_paths);
  module.def("whatif_of_paths", &predict_from<std::vector<std::filesystem::path>>);
  module.def("whatif_of_result", &predict_from<Result>);
  module.def("keywords", [](const std::string& command) {
    return std::map<std::string, nb::list (*)()>{
        {"run", keywords_of<RunOptions>},         {"compare", keywords_of<CompareOptions>},
        {"latency", keywords_of<LatencyOptions>}, {"analyze", keywords_of<AnalyzeOptions>},
        {"whatif", keywords_of<WhatIfOptions>},   {"loop", keywords_of<LoopOptions>}}
        .at(command)();
  });
  module.def("bench_main", &run_bench);
}

}  // namespace stepbench::python
