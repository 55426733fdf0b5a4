#pragma once

#include <string>
#include <vector>

#include "stepbench/harness/compare/compare_options.hpp"
#include "stepbench/harness/workload_request.hpp"
#include "stepbench/result/measurement.hpp"

// Suites of workloads that have names. Each case has processes of its own. A case that fails is
// listed, and the others go on.
namespace stepbench {

struct WorkloadCase {
  SuiteCase about{};
  std::vector<WorkloadRequest> arms{};  ///< one to run; or the old and the new one, to compare
};

/// Runs each case once. The budget, if there is one, replaces `max_time`, and what a case leaves of
/// its share goes to the later ones.
Result run_suite(const std::string& name, RunOptions options,
                 std::optional<std::chrono::nanoseconds> budget,
                 const std::vector<WorkloadCase>& cases);

/// Compares the two arms of each case. A case whose workload or parameter one side lacks is listed
/// as new or removed; if both lack it, this throws InputError. `whole` has the name and settings,
/// and `parts` the sides.
Result compare_suite(const CompareOptions& options, Measurement whole, SuiteParts parts,
                     const std::vector<WorkloadCase>& cases);

/// The result of a suite whose cases have been run already.
Result suite_of(const std::string& name, std::vector<CaseRecord> cases, Outcome outcome = {});

}  // namespace stepbench
