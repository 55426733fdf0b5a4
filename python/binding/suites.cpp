#include "commands.hpp"
#include "keywords.hpp"
#include "python_error.hpp"
#include "stepbench/harness/compare/compare_option_list.hpp"
#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/harness/suite/compare_tests.hpp"
#include "stepbench/harness/suite/test_host.hpp"
#include "stepbench/harness/suite/workload_suite.hpp"
#include "stepbench/report/comparison_text.hpp"
#include "stepbench/result/json/result_json.hpp"

namespace stepbench::python {
namespace {

// For each case by its name: why it fails the gate, or ""; and its result on the new side.
using Judgements = std::map<std::string, std::pair<std::string, std::optional<std::string>>>;

Judgements judgements_of(const ComparedTests& compared) {
  const Result& result = compared.result;
  const std::vector<BenchmarkCheck> checks = checks_of(result);
  Judgements judgements;
  std::size_t unpaired = result.comparisons.size();
  for (std::size_t i = 0; i < compared.names.size(); ++i) {
    const std::optional<std::int64_t> position = result.suite.value().cases.at(i).position;
    const BenchmarkCheck& check = checks.at(position ? *position : unpaired++);
    auto& [failure, arm] = judgements[compared.names[i]];
    if (check.fails_gate()) failure = check_text(result, check);
    if (position && result.arms.at(check.comparison->second).stats.n > 0)
      arm = to_json(result.arms[check.comparison->second]);
  }
  return judgements;
}

nb::tuple compare_revisions(const std::vector<std::string>& revisions, const std::string& build,
                            const std::vector<nb::bytes>& host_command, const nb::dict& keywords) {
  const auto options = read_keywords<CompareOptions>(keywords);
  options_for_arms(options);
  start_afresh_with(host_command);
  ComparedTests compared = without_gil([&] {
    const InterruptGuard guard{Stops::any_request};
    try {
      return compare_tests(options, git::Revisions{revisions, build});
    } catch (const Error&) {
      if (!interrupted()) throw;
      ComparedTests none;
      mark_incomplete(none.result, nullptr);
      return none;
    }
  });
  const Judgements judgements = compared.result.complete ? judgements_of(compared) : Judgements{};
  return nb::make_tuple(deliver(std::move(compared.result)), judgements);
}

Result offer_spec(TestHost& host, const std::string& name, const nb::object& spec,
                  const nb::dict& keywords) {
  const ChosenWorkload chosen = chosen_workload(spec);
  auto options = read_keywords<RunOptions>(keywords);
  adopt_workload(chosen, options);
  validate(options);
  return host.offer(name, *chosen.make(), std::move(options));
}

Result suite_of_runs(const std::string& name, std::vector<Result> runs) {
  std::vector<CaseRecord> records;
  records.reserve(runs.size());
  for (Result& run : runs) records.push_back({.about = {run.name}, .alone = {std::move(run)}});
  return suite_of(name, std::move(records));
}

}  // namespace

void bind_suites(nb::module_& module) {
  nb::class_<TestHost>(module, "TestHost")
      .def(nb::init<>())
      .def_prop_ro("ended", &TestHost::ended)
      .def("tell", &TestHost::tell)
      .def("listen", &TestHost::listen)
      .def("offer", &offer_spec);
  module.def("compare_revisions", &compare_revisions);
  module.def("check_run_options",
             [](const nb::dict& keywords) { validate(read_keywords<RunOptions>(keywords)); });
  module.def("suite_of", &suite_of_runs);
  module.def("result_from_json", [](const std::string& text) { return result_from_json(text); });
}

}  // namespace stepbench::python
