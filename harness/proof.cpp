#include "stepbench/harness/proof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stepbench/harness/registry.hpp"
#include "stepbench/ledger/prediction/change.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

using prediction::Edit;

// The true-or-false parameters that make an edit, by their usual names.
struct Switch {
  Edit::Action action;
  const char* name;
  bool value;
};

constexpr Switch switches[] = {
    {Edit::Action::prefetch, "prefetch", true},     {Edit::Action::cache, "cache", true},
    {Edit::Action::pinned, "pinned", true},         {Edit::Action::pinned, "pin_memory", true},
    {Edit::Action::cuda_graph, "cuda_graph", true}, {Edit::Action::no_sync, "no_sync", true},
    {Edit::Action::no_sync, "sync", false},         {Edit::Action::no_sync, "fetch_loss", false},
};

bool make_edit(const Edit& edit, Settings& parameters) {
  const auto set = [&]<class T>(const std::string& name, T value) {
    const auto found = parameters.find(name);
    if (found == parameters.end() || !std::holds_alternative<T>(found->second)) return false;
    found->second = value;
    return true;
  };
  const std::string pipeline = text_of(parameters, "pipeline");
  const bool caches = edit.action == Edit::Action::cache;
  const bool prefetches = edit.action == Edit::Action::prefetch;
  if ((caches || prefetches) && std::ranges::count(pipeline_names, pipeline) > 0)
    return set("pipeline",
               std::string{pipeline_name(caches || pipeline.starts_with("cache"),
                                         prefetches || pipeline.ends_with("prefetch"))});
  if (edit.action == Edit::Action::workers) {
    const std::int64_t count = std::llround(edit.amount);
    return set("workers", count) || set("num_workers", count) || set("num_parallel_calls", count);
  }
  return std::ranges::any_of(switches, [&](const Switch& each) {
    return each.action == edit.action && set(each.name, each.value);
  });
}

}  // namespace

std::string proof_of(const Result& result, const std::string& change) {
  const std::vector<WorkloadSpec> known = registered_workloads();
  const auto spec = std::ranges::find(known, result.name, &WorkloadSpec::name);
  if (result.source || (spec == known.end() && !is_python_workload(result.name))) return "";
  Settings changed = result.parameters;
  for (const Edit& edit : prediction::parse_change(change).edits) {
    if (!make_edit(edit, changed)) return "";
  }

  std::string fixed;
  std::vector<std::string> varied;
  std::vector<std::string> hidden;  // a result keeps no paths or secrets, so the user must add them
  if (result.name.find("hidden-") != std::string::npos)
    hidden.emplace_back("the folder of the file");
  for (const auto& [name, value] : result.parameters) {
    const auto is_default = [&, &name = name, &value = value](const Parameter& each) {
      return each.name == name && each.default_value == value;
    };
    if (changed[name] != value) {
      varied.push_back(
          shell_word(fmt::format("{}={},{}", name, to_text(value), to_text(changed[name]))));
    } else if (to_text(value).find("hidden-") != std::string::npos) {
      hidden.push_back(name == script_arguments_key ? "the arguments after --"
                                                    : "--set " + shell_word(name));
    } else if (name != script_arguments_key &&
               (spec == known.end() || std::ranges::none_of(spec->parameters, is_default))) {
      fixed += " --set " + shell_word(name + '=' + to_text(value));
    }
  }
  if (varied.size() != 1) return "";
  std::string command = fmt::format("bench compare --workload {}{} --vary {}",
                                    shell_word(result.name), fixed, varied.front());
  if (const std::string arguments = text_of(result.parameters, script_arguments_key);
      !arguments.empty() && arguments.find("hidden-") == std::string::npos)
    command += " -- " + arguments;
  return hidden.empty() ? command
                        : fmt::format("{} # add as in your run: {}", command, join(hidden, ", "));
}

}  // namespace stepbench
