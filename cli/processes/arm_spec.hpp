#pragma once

#include <string>
#include <vector>

#include "stepbench/cli/arguments.hpp"
#include "stepbench/harness/parameters.hpp"

namespace stepbench::cli {

/// One side of a comparison, as it is passed to a worker.
struct ArmSpec {
  std::string label{};
  std::string program{};  ///< empty for this one
  std::string workload{};
  Assignments parameters{};
};

/// The arms that --vary asks for. Its key is a parameter, or workload, config or program.
std::vector<ArmSpec> arms_of(const Arguments& arguments);

/// The worker's flags for these arms, and back again to what `choose_workload` takes.
std::vector<std::string> arm_flags(const std::vector<ArmSpec>& arms);
std::vector<Arguments> arm_arguments(const Arguments& worker_arguments);

}  // namespace stepbench::cli
