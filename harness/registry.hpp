#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <string_view>
#include "stepbench/harness/build.hpp"
#include "stepbench/harness/parameters.hpp"
#include "stepbench/harness/workload.hpp"

namespace stepbench {

/// A workload as the command line knows it.
struct WorkloadSpec {
  std::string name{};
  std::string description{};
  std::vector<Parameter> parameters{};
  std::function<std::unique_ptr<Workload>(const Parameters&)> make{};
  bool optimized = STEPBENCH_OPTIMIZED;
};

/// Throws Error if the name is taken. Returns true, so that it can initialise a static.
bool register_workload(WorkloadSpec spec);

/// Registers a callable that has no parameters.
template <std::invocable Callable>
bool register_workload(std::string name, std::string description, Callable step) {
  return register_workload({std::move(name), std::move(description), {}, [step](const Parameters&) {
                              return std::make_unique<CallableWorkload<Callable>>(step);
                            }});
}

/// A `make` for a workload type that is constructed from its Parameters.
template <std::derived_from<Workload> Type>
std::unique_ptr<Workload> make_workload(const Parameters& parameters) {
  return std::make_unique<Type>(parameters);
}

/// Whether the name is FILE.py:FUNCTION or MODULE:FUNCTION, rather than that of a registered
/// workload.
bool is_python_workload(std::string_view name);

/// Sets what `find_workload` asks for such a name, with the arguments for its script.
using PythonLoader =
    std::function<WorkloadSpec(const std::string&, const std::vector<std::string>& arguments)>;
void set_python_loader(PythonLoader load);

/// In order of name.
std::vector<WorkloadSpec> registered_workloads();

/// Throws InputError, naming the nearest, if there is none of that name.
WorkloadSpec find_workload(const std::string& name, const std::vector<std::string>& arguments = {});

}  // namespace stepbench
