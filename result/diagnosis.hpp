#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/result/ledger.hpp"
#include "stepbench/support/fields.hpp"

namespace stepbench {

/// A stretch of one step that no event accounts for.
struct Gap {
  std::string kind = "unattributed";  ///< or outside_timeline: the user's timing beyond the trace's
  std::int64_t step = 0;              ///< its `index`
  Ns offset_ns = 0;                   ///< from the step's start
  Ns duration_ns = 0;
  std::string before{};  ///< the event that ended last; empty at the step's start
  std::string after{};   ///< the event that starts next; empty at the step's end
  std::string within{};  ///< the innermost range around it that only groups
};
STEPBENCH_FIELDS(Gap) {
  STEPBENCH_FIELD(kind, first);
  STEPBENCH_FIELD(step, first);
  STEPBENCH_FIELD(offset_ns, first);
  STEPBENCH_FIELD(duration_ns, first);
  STEPBENCH_FIELD(before, first);
  STEPBENCH_FIELD(after, first);
  STEPBENCH_FIELD(within, first);
}

/// Device work of one name, by the call that launched it and the op that made the call.
struct Launch {
  std::string kernel{};
  std::string call{};  ///< empty where the trace has no launch for it
  std::string op{};    ///< empty where the call was made outside any op
  std::int64_t count = 0;
  Ns device_ns = 0;
};
STEPBENCH_FIELDS(Launch) {
  STEPBENCH_FIELD(kernel, key);
  STEPBENCH_FIELD(call, key);
  STEPBENCH_FIELD(op, key);
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(device_ns, ranked_sum);
}

/// One accelerator's work over the whole trace.
struct DeviceUse {
  std::int32_t device = 0;
  std::int64_t kernels = 0;
  std::int64_t copies = 0;
  std::int64_t memsets = 0;
  Ns busy_ns = 0;
};
STEPBENCH_FIELDS(DeviceUse) {
  STEPBENCH_FIELD(device, key);
  STEPBENCH_FIELD(kernels, sum);
  STEPBENCH_FIELD(copies, sum);
  STEPBENCH_FIELD(memsets, sum);
  STEPBENCH_FIELD(busy_ns, sum);
}

/// What the host was in while no device was busy.
struct IdleCause {
  std::string name{};
  Category category = Category::host_ops;
  Ns idle_ns = 0;
};
STEPBENCH_FIELDS(IdleCause) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(category, key);
  STEPBENCH_FIELD(idle_ns, ranked_sum);
}

/// Long stretches in which no device had work, because the host was busy with its own code.
struct IdleStretches {
  std::int64_t count = 0;
  Ns idle_ns = 0;
  Ns unattributed_ns = 0;  ///< the part of that in which the host has no event
  /// The innermost host event around most of a stretch, for the name with the most idle time.
  std::string within{};
};

STEPBENCH_FIELDS(IdleStretches) {
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(idle_ns, sum);
  STEPBENCH_FIELD(unattributed_ns, sum);
  STEPBENCH_FIELD(within, first_set);
}

/// Calls that waited for a device in the middle of a step, with more to launch after them.
struct MidStepSyncs {
  std::int64_t count = 0;
  /// The device's idle time after those calls. Each call counts for at most its own duration.
  Ns idle_ns = 0;
  std::string call{};  ///< the one that cost the most
  std::string op{};
};
STEPBENCH_FIELDS(MidStepSyncs) {
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(idle_ns, sum);
  STEPBENCH_FIELD(call, first_set);
  STEPBENCH_FIELD(op, first_set);
}

/// The device work that the steps launched, wherever it ran.
struct LaunchedWork {
  std::int64_t count = 0;  ///< kernels, copies and memsets
  Ns busy_ns = 0;          ///< the sum of the steps' `device_launched_ns`
  Ns late_ns = 0;          ///< the part of that which ran after its own step had ended
  Ns outside_ns = 0;       ///< the time in which such work ran while no step did
};
STEPBENCH_FIELDS(LaunchedWork) {
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(busy_ns, sum);
  STEPBENCH_FIELD(late_ns, sum);
  STEPBENCH_FIELD(outside_ns, sum);
}

/// The kernels of one name in a CUDA graph.
struct GraphKernel {
  std::string name{};
  std::int64_t count = 0;
  Ns device_ns = 0;
};
STEPBENCH_FIELDS(GraphKernel) {
  STEPBENCH_FIELD(name, key);
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(device_ns, ranked_sum);
}

/// The launches of a CUDA graph in the steps. Graphs are told apart by their op and their size.
struct GraphLaunch {
  std::string call{};
  std::string op{};
  std::int64_t nodes = 0;  ///< kernels, copies and memsets in one launch
  std::int64_t count = 0;
  Ns device_ns = 0;
  std::vector<GraphKernel> kernels{};
};
STEPBENCH_FIELDS(GraphLaunch) {
  STEPBENCH_FIELD(call, key);
  STEPBENCH_FIELD(op, key);
  STEPBENCH_FIELD(nodes, key);
  STEPBENCH_FIELD(count, sum);
  STEPBENCH_FIELD(device_ns, ranked_sum);
  STEPBENCH_FIELD(kernels, each);
}

/// How the host and the devices worked together. Times are totals over the steps with a ledger.
struct DeviceDiagnosis {
  std::vector<DeviceUse> devices{};
  /// The time when no device was busy, by what the host was doing.
  Ledger idle_ns{};
  std::vector<IdleCause> idle_causes{};  ///< the largest few
  /// Three separate parts of the idle time that launching fewer kernels would not remove.
  IdleStretches stretches{};
  Ns allocator_idle_ns = 0;        ///< in calls such as cudaMalloc and cudaFree
  Ns profiler_idle_ns = 0;         ///< in what the trace lists as its profiler's own overhead
  std::vector<Launch> launches{};  ///< over the whole trace; the most device time first
  std::int64_t kernels = 0;        ///< that start within a step
  Ns median_kernel_ns = 0;
  Ns copy_ns = 0;  ///< the sum of the copies' durations, hidden beneath kernels or not
  MidStepSyncs syncs{};
  std::optional<LaunchedWork> launched{};  ///< empty where the trace has no launches
  std::vector<GraphLaunch> graphs{};       ///< the most device time first
};
STEPBENCH_FIELDS(DeviceDiagnosis) {
  STEPBENCH_FIELD(devices, each);
  STEPBENCH_FIELD(idle_ns, sum);
  STEPBENCH_FIELD(idle_causes, each);
  STEPBENCH_FIELD(stretches, each);
  STEPBENCH_FIELD(allocator_idle_ns, sum);
  STEPBENCH_FIELD(profiler_idle_ns, sum);
  STEPBENCH_FIELD(kernels, sum);
  STEPBENCH_FIELD(median_kernel_ns, mean);
  STEPBENCH_FIELD(copy_ns, sum);
  STEPBENCH_FIELD(syncs, each);
  STEPBENCH_FIELD(launched, each);
  STEPBENCH_FIELD(graphs, each);
  STEPBENCH_FIELD(launches, each);
}

}  // namespace stepbench
