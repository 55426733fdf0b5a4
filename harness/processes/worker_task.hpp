#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stepbench/harness/options/option.hpp"
#include "stepbench/harness/workload_request.hpp"

namespace stepbench {

/// What a worker process is to do.
struct WorkerTask {
  /// "run": a plain run. "round": the round of a comparison that a message describes. "serve": one
  /// arm's turns, as they are asked for.
  std::string task{};
  std::vector<WorkloadRequest> workloads{};
  std::int64_t seed = 0;
  RunOptions run{};
  bool journal = false;  ///< the parent has passed its own on; WorkerProcess sets this
};

/// The flags of `bench worker`. With --vary program, the worker may be of another release, so flags
/// may be added but not changed. One is passed only where it differs from its default.
Options options_of(WorkerTask& task);

/// The words after `bench worker` for this task.
std::vector<std::string> worker_words(const WorkerTask& task);

}  // namespace stepbench
