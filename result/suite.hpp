#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/fields.hpp"

namespace stepbench {

/// The code that was measured.
struct GitState {
  std::string commit{};
  bool dirty = false;  ///< tracked files differed from that commit
};
STEPBENCH_FIELDS(GitState) {
  STEPBENCH_FIELD(commit, first);
  STEPBENCH_FIELD(dirty, first);
}

/// One parameter of a grid, with its value in one case.
struct GridValue {
  std::string name{};
  std::string value{};
};
STEPBENCH_FIELDS(GridValue) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(value, first);
}

/// One benchmark of a suite.
struct SuiteCase {
  std::string name{};
  std::string grid{};  ///< the name that the cases of one grid share
  std::vector<GridValue> point{};
  /// Its position in `comparisons`, or in `arms` where the suite compares nothing. Empty for a case
  /// that is in `unpaired`.
  std::optional<std::int64_t> position{};
};
STEPBENCH_FIELDS(SuiteCase) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(grid, first);
  STEPBENCH_FIELD(point, first);
  STEPBENCH_FIELD(position, first);
}

/// One of the two versions that a suite compares.
struct SuiteSide {
  std::string name{};
  std::optional<GitState> git{};
};
STEPBENCH_FIELDS(SuiteSide) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(git, first);
}

struct Suite {
  std::vector<SuiteSide> sides{};  ///< the old and the new one; none where nothing is compared
  std::vector<SuiteCase> cases{};
};
STEPBENCH_FIELDS(Suite) {
  STEPBENCH_FIELD(sides, first);
  STEPBENCH_FIELD(cases, first);
}

/// What `--fail-if-slower` made of a comparison.
struct Gate {
  double limit = 0;  ///< 0.05 for 5%
  bool passed = true;
};
STEPBENCH_FIELDS(Gate) {
  STEPBENCH_FIELD(limit, first);
  STEPBENCH_FIELD(passed, first);
}

}  // namespace stepbench
