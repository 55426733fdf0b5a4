#pragma once

#include <string>
#include <vector>

#include "stepbench/cli/command.hpp"
#include "stepbench/result/suite.hpp"

namespace stepbench::cli {

struct ConfiguredCase {
  SuiteCase about{};
  Arguments arguments{};  ///< its workload, parameters and script's arguments
};

struct SuiteFile {
  Arguments arguments{};  ///< the keys beside `cases`
  std::vector<ConfiguredCase> cases{};
};

/// Reads a config that has `cases`, and expands its grids to at most 1,000 cases. `flags` and
/// `commands` are as for `read_config`. Throws InputError.
SuiteFile read_suite(const std::string& name, const Flags& flags,
                     const std::vector<Command>& commands);

}  // namespace stepbench::cli
