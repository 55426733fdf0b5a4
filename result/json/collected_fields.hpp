#pragma once

#include "stepbench/result/collected.hpp"
#include "stepbench/result/json/field.hpp"

// The members of result.json's "collected"; see result_fields.hpp.
namespace stepbench::json {

void fields(Is<HotFunction> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(library);
  STEPBENCH_FIELD(self_ns);
  STEPBENCH_FIELD(share);
}

void fields(Is<OpHotspots> auto& x, auto&& field) {
  STEPBENCH_FIELD(samples);
  STEPBENCH_FIELD(functions);
  STEPBENCH_FIELD(kernels);
}

void fields(Is<ThreadTime> auto& x, auto&& field) {
  STEPBENCH_FIELD(id);
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(running_ns);
  STEPBENCH_FIELD(spinning_ns);
  STEPBENCH_FIELD(blocked_ns);
  STEPBENCH_FIELD(preempted_ns);
}

void fields(Is<OpThreading> auto& x, auto&& field) {
  STEPBENCH_FIELD(cores);
  STEPBENCH_FIELD(threads);
  STEPBENCH_FIELD(imbalance);
  STEPBENCH_FIELD(busy);
  STEPBENCH_FIELD(blocked);
  STEPBENCH_FIELD(total);
  STEPBENCH_FIELD(by_thread);
}

void fields(Is<OpUarch> auto& x, auto&& field) {
  STEPBENCH_FIELD(cycles);
  STEPBENCH_FIELD(instructions);
  STEPBENCH_FIELD(instructions_per_cycle);
  STEPBENCH_FIELD(cache_miss_rate);
  STEPBENCH_FIELD(branch_miss_rate);
  STEPBENCH_FIELD(front_end_stalls);
  STEPBENCH_FIELD(back_end_stalls);
  STEPBENCH_FIELD(vector_share);
}

void fields(Is<OpRoofline> auto& x, auto&& field) {
  STEPBENCH_FIELD(flops);
  STEPBENCH_FIELD(bytes);
  STEPBENCH_FIELD(gflops);
  STEPBENCH_FIELD(bytes_per_second);
  STEPBENCH_FIELD(flops_per_byte);
  STEPBENCH_FIELD(threads);
  STEPBENCH_FIELD(working_set_bytes);
  STEPBENCH_FIELD(peak_gflops);
  STEPBENCH_FIELD(peak_bytes_per_second);
  STEPBENCH_FIELD(bound);
  STEPBENCH_FIELD(share_of_roof);
}

void fields(Is<OpMemoryAccess> auto& x, auto&& field) {
  STEPBENCH_FIELD(cache_misses);
  STEPBENCH_FIELD(page_faults);
  STEPBENCH_FIELD(remote_loads);
  STEPBENCH_FIELD(local_memory_share);
}

void fields(Is<OpMemory> auto& x, auto&& field) {
  STEPBENCH_FIELD(allocations);
  STEPBENCH_FIELD(bytes);
  STEPBENCH_FIELD(net_bytes);
  STEPBENCH_FIELD(peak_bytes);
  STEPBENCH_FIELD(retained_bytes);
}

void fields(Is<OpAnalysis> auto& x, auto&& field) {
  STEPBENCH_FIELD(name);
  STEPBENCH_FIELD(category);
  STEPBENCH_FIELD(wall_ns);
  STEPBENCH_FIELD(share);
  STEPBENCH_FIELD(hotspots);
  STEPBENCH_FIELD(threading);
  STEPBENCH_FIELD(uarch);
  STEPBENCH_FIELD(hpc);
  STEPBENCH_FIELD(memory_access);
  STEPBENCH_FIELD(memory);
}

void fields(Is<FoldedStack> auto& x, auto&& field) {
  STEPBENCH_FIELD(frames);
  STEPBENCH_FIELD(samples);
}

void fields(Is<HeapUse> auto& x, auto&& field) {
  STEPBENCH_FIELD(steps);
  STEPBENCH_FIELD(allocations_per_step);
  STEPBENCH_FIELD(bytes_per_step);
  STEPBENCH_FIELD(growth_bytes_per_step);
  STEPBENCH_FIELD(growing);
}

void fields(Is<Collected> auto& x, auto&& field) {
  STEPBENCH_FIELD(analyses);
  STEPBENCH_FIELD(steps);
  STEPBENCH_FIELD(not_measured);
  STEPBENCH_FIELD(ops);
  STEPBENCH_FIELD(frames);
  STEPBENCH_FIELD(stacks);
  STEPBENCH_FIELD(heap);
  STEPBENCH_FIELD(tracing_causes_faults);
  STEPBENCH_FIELD(numa_node_bytes);
}

}  // namespace stepbench::json
