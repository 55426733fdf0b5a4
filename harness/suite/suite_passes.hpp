#pragma once

#include <functional>
#include <string>
#include <vector>

#include "stepbench/harness/processes/worker_process.hpp"
#include "stepbench/harness/suite/suite_schedule.hpp"

// What all suites share, wherever their cases come from.
namespace stepbench {

/// A run that holds nothing but its failure.
Result failed_case(const std::string& failure);

/// Enough of a run to see that a step works, and about how long it takes.
RunOptions brief_run(RunOptions options);

/// Gives the case its round, on two workers that have just made its arms. Returns false, and notes
/// in the record which side failed, if the round is incomplete.
bool take_round(SuiteSchedule& schedule, CaseRecord& record, const WorkerProcesses& workers);

/// Calls `pass` for as long as the schedule wants, and finishes the comparison. After Ctrl-C, the
/// result holds the rounds so far and is incomplete.
Result measure_in_passes(const CompareOptions& options, Measurement whole, SuiteParts parts,
                         const std::function<void(SuiteSchedule&)>& pass);

}  // namespace stepbench
