#pragma once

#include <string>
#include <vector>

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/harness/git/revisions.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

struct ComparedTests {
  Result result{};
  /// The name of each of the suite's cases as its host gave it. The result's may be partly hidden.
  std::vector<std::string> names{};
};

/// Compares the benchmarks in the tests of two revisions. For each pass it starts this program's
/// own command on each side, which must act as a TestHost.
ComparedTests compare_tests(const CompareOptions& options, const git::Revisions& revisions);

}  // namespace stepbench
