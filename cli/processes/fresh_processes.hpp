#pragma once

#include "stepbench/cli/arguments.hpp"
#include "stepbench/cli/processes/arm_spec.hpp"
#include "stepbench/harness/run_options.hpp"
#include "stepbench/result/result.hpp"

// Measurements that span several fresh processes. If one of them fails after the first, or Ctrl-C
// is pressed, the result holds those before it and is marked incomplete.
namespace stepbench::cli {

using OnProgress = std::function<void(const Progress&)>;

/// `bench run --processes N`. `first` measures in this process, which is as fresh as any, and gives
/// the trace; the others take as many samples as it did.
Result run_in_processes(const Arguments& arguments, const std::function<Result()>& first,
                        const OnProgress& on_progress);

/// `bench compare --vary`: a round of paired blocks in each process, for as long as the budget
/// lasts.
Result compare_in_processes(const std::vector<ArmSpec>& arms, const Arguments& arguments,
                            const OnProgress& on_progress);

}  // namespace stepbench::cli
