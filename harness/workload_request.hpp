#pragma once

#include <memory>
#include <string>
#include <vector>

#include "stepbench/harness/registry.hpp"
#include "stepbench/harness/run_options.hpp"
#include "stepbench/support/child_process.hpp"

namespace stepbench {

/// A workload by name, as it can be passed to another process.
struct WorkloadRequest {
  std::string workload{};
  Assignments parameters{};
  std::string program{};                 ///< the bench program that has it; empty for this one
  std::string label{};                   ///< its name as an arm of a comparison
  std::vector<std::string> arguments{};  ///< for a Python file that parses its own
  Place place{};
};

struct ChosenWorkload {
  WorkloadSpec spec;
  Parameters parameters;
  std::vector<std::string> arguments{};

  std::unique_ptr<Workload> make() const { return spec.make(parameters); }
  /// What a result records: the parameters, and any arguments of its script.
  Settings recorded() const;
};

/// Finds the workload in this program and checks its parameters, without making it. Throws
/// InputError.
ChosenWorkload choose_workload(const WorkloadRequest& request);

/// Gives `options` the workload's name, parameters and kind of build.
void adopt_workload(const ChosenWorkload& chosen, RunOptions& options);

}  // namespace stepbench
