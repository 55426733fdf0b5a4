#include "stepbench/harness/processes/worker_task.hpp"

#include <fmt/format.h>

#include "stepbench/harness/options/run_option_list.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// --arm WORKLOAD adds a workload, and --arm-set INDEX=KEY=VALUE sets a parameter of one.
// --arm-argument INDEX=WORD adds an argument of its script.
Options workload_options(std::vector<WorkloadRequest>& workloads) {
  const auto add = [&workloads](const Given& names) {
    for (const Value& name : names) workloads.push_back({to_text(name)});
  };
  const auto set = [&workloads](const Given& texts) {
    for (const Value& text : texts) {
      const auto [arm, assignment] = split_assignment(to_text(text), "--arm-set");
      const auto [name, value] = split_assignment(assignment, "--arm-set");
      workloads.at(parse_integer(arm)).parameters[name] = value;
    }
  };
  const auto add_argument = [&workloads](const Given& texts) {
    for (const Value& text : texts) {
      const auto [arm, word] = split_assignment(to_text(text), "--arm-argument");
      workloads.at(parse_integer(arm)).arguments.push_back(word);
    }
  };
  const auto unshown = [] { return std::optional<Value>{}; };
  return {{{.name = "arm", .value = "WORKLOAD", .repeats = true}, kinds::text.schema, add, unshown},
          {{.name = "arm-set", .value = "INDEX=KEY=VALUE", .repeats = true},
           kinds::text.schema,
           set,
           unshown},
          {{.name = "arm-argument", .value = "INDEX=WORD", .repeats = true},
           kinds::text.schema,
           add_argument,
           unshown}};
}

}  // namespace

Options options_of(WorkerTask& task) {
  const Options own{option(task.task, kinds::text, {"task", "run|round|serve"}),
                    option(task.seed, kinds::integer, {"seed", "N"}),
                    option(task.journal, kinds::on_switch, {"journal"})};
  return joined({own, workload_options(task.workloads), options_of(task.run)});
}

std::vector<std::string> worker_words(const WorkerTask& task) {
  std::vector<std::string> words = flags_of(task);
  for (std::size_t i = 0; i < task.workloads.size(); ++i) {
    words.push_back("--arm=" + task.workloads[i].workload);
    for (const auto& [name, value] : task.workloads[i].parameters) {
      words.push_back(fmt::format("--arm-set={}={}={}", i, name, value));
    }
    for (const std::string& word : task.workloads[i].arguments)
      words.push_back(fmt::format("--arm-argument={}={}", i, word));
  }
  return words;
}

}  // namespace stepbench
