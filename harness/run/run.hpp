#pragma once

#include <concepts>
#include <functional>
#include <utility>

#include "stepbench/harness/run_options.hpp"
#include "stepbench/harness/workload.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// Sets `workload` up, warms it up and measures it, on the calling thread.
///
/// Bad options throw InputError, and what `set_up` throws comes through. After that nothing is
/// lost: if a step throws or Ctrl-C is pressed, the result holds the samples so far, with
/// `complete` false and any exception in `exception`. If the process crashes or gets a fatal
/// signal, they are saved under runs/.
Result run(const RunOptions& options, Workload& workload);

/// Measures a callable; see CallableWorkload. `wait`, if given, blocks until the work that the step
/// queued is complete.
template <std::invocable Callable>
Result run(const RunOptions& options, Callable&& step, std::function<void()> wait = {}) {
  CallableWorkload<Callable&> workload{step, std::move(wait)};
  return run(options, workload);
}

}  // namespace stepbench
