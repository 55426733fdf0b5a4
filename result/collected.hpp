#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"
#include "stepbench/support/fields.hpp"
#include "stepbench/trace/category.hpp"

// The analyses of each op. Amounts are totals over `Collected::steps`, and an empty figure was not
// measured. docs/op-analyses.md gives the methods.
namespace stepbench {

struct HotFunction {
  std::string name{};
  std::string library{};  ///< "[device]" for a kernel
  Ns self_ns = 0;
  double share = 0;  ///< of the op's samples, or of its kernels' time
};
STEPBENCH_FIELDS(HotFunction) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(library, first);
  STEPBENCH_FIELD(self_ns, first);
  STEPBENCH_FIELD(share, first);
}

struct OpHotspots {
  std::int64_t samples = 0;
  std::vector<HotFunction> functions{};
  std::vector<HotFunction> kernels{};
};
STEPBENCH_FIELDS(OpHotspots) {
  STEPBENCH_FIELD(samples, first);
  STEPBENCH_FIELD(functions, first);
  STEPBENCH_FIELD(kernels, first);
}

struct ThreadTime {
  std::int64_t id = 0;  ///< 0 for many short-lived threads together
  std::string name{};
  Ns running_ns = 0;
  Ns spinning_ns = 0;  ///< a part of `running_ns`
  Ns blocked_ns = 0;
  Ns preempted_ns = 0;
};
STEPBENCH_FIELDS(ThreadTime) {
  STEPBENCH_FIELD(id, first);
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(running_ns, first);
  STEPBENCH_FIELD(spinning_ns, first);
  STEPBENCH_FIELD(blocked_ns, first);
  STEPBENCH_FIELD(preempted_ns, first);
}

struct OpThreading {
  double cores = 0;    ///< that ran and did not spin, on average
  double threads = 0;  ///< that take part in a call
  /// The busiest thread's work in a call over the mean, minus 1.
  std::optional<double> imbalance{};
  double busy = 0;     ///< the share of its time in which any of its threads ran
  double blocked = 0;  ///< the share of their time for which the workers among them were blocked
  ThreadTime total{};
  std::vector<ThreadTime> by_thread{};  ///< the busiest few
};
STEPBENCH_FIELDS(OpThreading) {
  STEPBENCH_FIELD(cores, first);
  STEPBENCH_FIELD(threads, first);
  STEPBENCH_FIELD(imbalance, first);
  STEPBENCH_FIELD(busy, first);
  STEPBENCH_FIELD(blocked, first);
  STEPBENCH_FIELD(total, first);
  STEPBENCH_FIELD(by_thread, first);
}

struct OpUarch {
  std::optional<double> cycles{};
  std::optional<double> instructions{};
  std::optional<double> instructions_per_cycle{};
  std::optional<double> cache_miss_rate{};  ///< this and the rest are shares
  std::optional<double> branch_miss_rate{};
  std::optional<double> front_end_stalls{};
  std::optional<double> back_end_stalls{};
  std::optional<double> vector_share{};
};
STEPBENCH_FIELDS(OpUarch) {
  STEPBENCH_FIELD(cycles, first);
  STEPBENCH_FIELD(instructions, first);
  STEPBENCH_FIELD(instructions_per_cycle, first);
  STEPBENCH_FIELD(cache_miss_rate, first);
  STEPBENCH_FIELD(branch_miss_rate, first);
  STEPBENCH_FIELD(front_end_stalls, first);
  STEPBENCH_FIELD(back_end_stalls, first);
  STEPBENCH_FIELD(vector_share, first);
}

struct OpRoofline {
  double flops = 0;
  double bytes = 0;
  double gflops = 0;
  double bytes_per_second = 0;
  std::optional<double> flops_per_byte{};
  /// The peaks were measured on this many threads, and on data of this size.
  std::int64_t threads = 1;
  std::int64_t working_set_bytes = 0;
  double peak_gflops = 0;
  double peak_bytes_per_second = 0;
  std::string bound{};  ///< compute or memory: the roof that is lower
  double share_of_roof = 0;
};
STEPBENCH_FIELDS(OpRoofline) {
  STEPBENCH_FIELD(flops, first);
  STEPBENCH_FIELD(bytes, first);
  STEPBENCH_FIELD(gflops, first);
  STEPBENCH_FIELD(bytes_per_second, first);
  STEPBENCH_FIELD(flops_per_byte, first);
  STEPBENCH_FIELD(threads, first);
  STEPBENCH_FIELD(working_set_bytes, first);
  STEPBENCH_FIELD(peak_gflops, first);
  STEPBENCH_FIELD(peak_bytes_per_second, first);
  STEPBENCH_FIELD(bound, first);
  STEPBENCH_FIELD(share_of_roof, first);
}

struct OpMemoryAccess {
  std::optional<double> cache_misses{};
  std::optional<double> page_faults{};
  std::optional<double> remote_loads{};
  /// Of the process's memory, the share on the NUMA node that the op ran on.
  std::optional<double> local_memory_share{};
};
STEPBENCH_FIELDS(OpMemoryAccess) {
  STEPBENCH_FIELD(cache_misses, first);
  STEPBENCH_FIELD(page_faults, first);
  STEPBENCH_FIELD(remote_loads, first);
  STEPBENCH_FIELD(local_memory_share, first);
}

struct OpMemory {
  std::int64_t allocations = 0;
  std::int64_t bytes = 0;
  std::int64_t net_bytes = 0;       ///< allocated minus freed, by this op
  std::int64_t peak_bytes = 0;      ///< the highest that this got within one call
  std::int64_t retained_bytes = 0;  ///< allocated by it, and freed by nobody
};
STEPBENCH_FIELDS(OpMemory) {
  STEPBENCH_FIELD(allocations, first);
  STEPBENCH_FIELD(bytes, first);
  STEPBENCH_FIELD(net_bytes, first);
  STEPBENCH_FIELD(peak_bytes, first);
  STEPBENCH_FIELD(retained_bytes, first);
}

struct OpAnalysis {
  std::string name{};
  Category category = Category::unattributed;
  Ns wall_ns = 0;    ///< for which it was the innermost op on any thread
  double share = 0;  ///< of the steps' time
  std::optional<OpHotspots> hotspots{};
  std::optional<OpThreading> threading{};
  std::optional<OpUarch> uarch{};
  std::optional<OpRoofline> hpc{};
  std::optional<OpMemoryAccess> memory_access{};
  std::optional<OpMemory> memory{};
};
STEPBENCH_FIELDS(OpAnalysis) {
  STEPBENCH_FIELD(name, first);
  STEPBENCH_FIELD(category, first);
  STEPBENCH_FIELD(wall_ns, first);
  STEPBENCH_FIELD(share, first);
  STEPBENCH_FIELD(hotspots, first);
  STEPBENCH_FIELD(threading, first);
  STEPBENCH_FIELD(uarch, first);
  STEPBENCH_FIELD(hpc, first);
  STEPBENCH_FIELD(memory_access, first);
  STEPBENCH_FIELD(memory, first);
}

/// Samples with one stack, which starts with the op's name.
struct FoldedStack {
  std::vector<std::int64_t> frames{};  ///< in `Collected::frames`, the outermost first
  std::int64_t samples = 0;
};
STEPBENCH_FIELDS(FoldedStack) {
  STEPBENCH_FIELD(frames, first);
  STEPBENCH_FIELD(samples, first);
}

/// The heap over steps of their own, in which no profiler allocates.
struct HeapUse {
  std::int64_t steps = 0;
  double allocations_per_step = 0;
  double bytes_per_step = 0;
  std::optional<double> growth_bytes_per_step{};
  bool growing = false;  ///< steadily, throughout those steps
};
STEPBENCH_FIELDS(HeapUse) {
  STEPBENCH_FIELD(steps, first);
  STEPBENCH_FIELD(allocations_per_step, first);
  STEPBENCH_FIELD(bytes_per_step, first);
  STEPBENCH_FIELD(growth_bytes_per_step, first);
  STEPBENCH_FIELD(growing, first);
}

inline constexpr const char* outside_ops = "(outside ops)";

struct Collected {
  std::vector<std::string> analyses{};
  std::int64_t steps = 0;  ///< calls, where several made a sample
  /// The reason, by an analysis's or a figure's name.
  std::map<std::string, std::string> not_measured{};
  std::vector<OpAnalysis> ops{};  ///< the longest first
  std::vector<std::string> frames{};
  std::vector<FoldedStack> stacks{};
  std::optional<HeapUse> heap{};
  /// Whether the traced steps took far more page faults than the measured ones.
  bool tracing_causes_faults = false;
  std::map<std::string, std::int64_t> numa_node_bytes{};
};
STEPBENCH_FIELDS(Collected) {
  STEPBENCH_FIELD(analyses, first);
  STEPBENCH_FIELD(steps, first);
  STEPBENCH_FIELD(not_measured, first);
  STEPBENCH_FIELD(ops, first);
  STEPBENCH_FIELD(frames, first);
  STEPBENCH_FIELD(stacks, first);
  STEPBENCH_FIELD(heap, first);
  STEPBENCH_FIELD(tracing_causes_faults, first);
  STEPBENCH_FIELD(numa_node_bytes, first);
}

}  // namespace stepbench
