#pragma once

#include "stepbench/harness/processes/worker_task.hpp"

namespace stepbench {

/// The body of a worker process: does the task, and sends the answer or the error to the process
/// that started it. Throws InputError if there is no such process.
void work_for_parent(WorkerTask task);

}  // namespace stepbench
