#include "stepbench/harness/registry.hpp"

#include <fmt/format.h>

#include <map>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

std::map<std::string, WorkloadSpec>& registry() {
  static std::map<std::string, WorkloadSpec> specs;
  return specs;
}

PythonLoader python_loader;

}  // namespace

bool is_python_workload(std::string_view name) {
  if (registry().contains(std::string{name})) return false;
  return name.ends_with(".py") || name.find(':') != std::string_view::npos;
}

void set_python_loader(PythonLoader load) { python_loader = std::move(load); }

bool register_workload(WorkloadSpec spec) {
  const std::string name = spec.name;
  if (name.empty() || !spec.make) throw Error("a workload needs a name and a `make` function");
  if (!registry().try_emplace(name, std::move(spec)).second) {
    throw Error(fmt::format("a workload named '{}' is registered already", name));
  }
  return true;
}

std::vector<WorkloadSpec> registered_workloads() {
  std::vector<WorkloadSpec> specs;
  for (const auto& [name, spec] : registry()) specs.push_back(spec);
  return specs;
}

WorkloadSpec find_workload(const std::string& name, const std::vector<std::string>& arguments) {
  if (is_python_workload(name)) {
    if (python_loader) return python_loader(name, arguments);
    throw InputError("a Python workload needs scripts/bench, or the bench that pip installs");
  }
  if (const auto found = registry().find(name); found != registry().end()) {
    if (arguments.empty()) return found->second;
    throw InputError("the words after -- are for a Python script; " + name +
                     " takes --set KEY=VALUE");
  }
  std::vector<std::string> names;
  for (const auto& [known, spec] : registry()) names.push_back(known);
  throw InputError(unknown_name("workload", name, names));
}

}  // namespace stepbench
